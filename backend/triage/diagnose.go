package triage

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"mcpops/backend/containers"
	"mcpops/backend/gate"
	"mcpops/backend/output"
)

// patient is a container and what was found in it.
type patient struct {
	*Facts
	findings []Finding
}

// admit examines a container, and adds what the rules leave open to what could not be read.
func admit(f *Facts) patient {
	p := patient{Facts: f}
	for _, finding := range examine(f) {
		if finding.Unknown != "" {
			f.Gaps = append(f.Gaps, finding.Unknown)
		}
		if finding.Summary != "" {
			p.findings = append(p.findings, finding)
		}
	}
	return p
}

func (p patient) severity() Severity {
	if len(p.findings) == 0 {
		return Note
	}
	return p.findings[0].Severity
}

func (p patient) because() string {
	for _, finding := range p.findings {
		if finding.Because != "" {
			return finding.Because
		}
	}
	return ""
}

// Diagnose reports on a container, a project, a whole host or every host.
func Diagnose(ctx context.Context, call *gate.Call, host string, s containers.Selector) (output.Result, error) {
	answers, notes, err := gate.Each(ctx, call, host, func(t *gate.Target) (report, error) { return examineHost(ctx, t, s) })
	if err != nil {
		return output.Result{}, err
	}
	// Hosts with trouble come first, so that it is the quiet ones that a cut loses.
	slices.SortStableFunc(answers, func(a, b gate.Answer[report]) int { return cmp.Compare(b.Value.severity, a.Value.severity) })
	var texts []string
	for _, answer := range answers {
		texts = append(texts, answer.Value.text)
	}
	result := output.Text(strings.Join(texts, "\n"))
	for _, note := range notes {
		result.Notes = append(result.Notes, "NOT CHECKED "+note)
	}
	result.Rest = "diagnose one host, project or container"
	return result, nil
}

func examineHost(ctx context.Context, t *gate.Target, s containers.Selector) (report, error) {
	facts, err := gather(ctx, t, s)
	if err != nil {
		return report{}, err
	}
	patients := make([]patient, len(facts))
	for i, f := range facts {
		// Masking comes first: a secret that a report had cut short would not be recognised.
		f.mask(t.Masker())
		patients[i] = admit(f)
	}
	switch {
	case s.Container != "":
		return containerReport(t.Host.Name, patients[0]), nil
	case s.Project != "":
		return groupReport(t.Host.Name+", project "+s.Project, patients, false), nil
	default:
		return groupReport(t.Host.Name, patients, true), nil
	}
}
