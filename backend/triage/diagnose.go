package triage

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"mcpops/backend/compose"
	"mcpops/backend/containers"
	"mcpops/backend/engine"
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
	for _, finding := range Examine(f) {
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
	var view *scene
	var subjects, others []*engine.Container
	wholeHost := s == containers.Selector{}
	group, surveying := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		view, err = survey(surveying, t)
		return err
	})
	if !wholeHost {
		group.Go(func() (err error) {
			subjects, err = containers.Select(surveying, t, s)
			return err
		})
	}
	err := group.Wait()
	switch {
	case err != nil:
	case wholeHost:
		subjects, err = containers.Details(ctx, t, view.list)
	case s.Container != "":
		others, err = containers.Details(ctx, t, siblingsOf(subjects[0], view.list))
	}
	if err != nil {
		return report{}, err
	}

	var patients []patient
	for _, f := range view.gather(ctx, subjects, others, wholeHost) {
		// A cut through a secret would keep the masker from knowing it, so these go first.
		f.mask(t.Masker())
		patients = append(patients, admit(f))
	}
	if err := ctx.Err(); err != nil {
		return report{}, err
	}
	if s.Container != "" {
		return containerReport(t.Host.Name, patients[0]), nil
	}
	return groupReport(strings.TrimSuffix(t.Host.Name+", project "+s.Project, ", project "), patients, wholeHost), nil
}

func siblingsOf(c *engine.Container, list []engine.Summary) []engine.Summary {
	project := c.Labels[compose.ProjectLabel]
	return slices.DeleteFunc(slices.Clone(list), func(other engine.Summary) bool {
		return project == "" || other.ID == c.ID || other.Labels[compose.ProjectLabel] != project
	})
}
