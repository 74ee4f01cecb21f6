package triage

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"mcpops/backend/containers"
	"mcpops/backend/logs"
	"mcpops/backend/output"
	"mcpops/backend/plain"
	"mcpops/backend/redact"
)

// detail is how much evidence a finding shows.
type detail struct{ groups, trace, width int }

// details go from the most to the least. A report takes the first that fits its size.
var details = []detail{{3, 11, 400}, {3, 5, 300}, {2, 3, 240}, {1, 2, 200}, {1, 0, 160}}

const (
	containerBytes, groupBytes = 2000, 4000
	// mostNames bounds a list of containers on one line.
	mostNames = 10
)

type report struct {
	text     string
	severity Severity
}

func fit(size int, write func(*strings.Builder, detail)) string {
	var b strings.Builder
	for _, d := range details {
		b.Reset()
		if write(&b, d); b.Len() <= size {
			break
		}
	}
	return strings.TrimSuffix(b.String(), "\n")
}

func containerReport(host string, p patient) report {
	return report{severity: p.severity(), text: fit(containerBytes, func(b *strings.Builder, d detail) {
		fmt.Fprintf(b, "%s on %s: %s", p.Name, host, containers.State(p.State))
		if p.severity() == Note {
			b.WriteString("; nothing wrong found")
		}
		b.WriteByte('\n')
		for _, finding := range p.findings {
			p.write(b, "", finding, d)
		}
		for _, gap := range p.Gaps {
			fmt.Fprintf(b, "NOT CHECKED %s\n", clip(gap, d.width))
		}
	})}
}

// groupReport gives the exceptions, each cause before what follows from it, and one line for the rest.
func groupReport(title string, patients []patient, wholeHost bool) report {
	causes := map[string]bool{}
	var old, ill, well []patient
	isNews := func(p patient) bool { return p.severity() > Note && (!wholeHost || !p.failedLongAgo()) }
	for _, p := range patients {
		if isNews(p) {
			causes[p.because()] = true
		}
	}
	for _, p := range patients {
		switch {
		case causes[p.Name], isNews(p):
			ill = append(ill, p)
		case p.severity() > Note:
			old = append(old, p)
		default:
			well = append(well, p)
		}
	}
	ill = causesFirst(ill)
	r := report{}
	for _, p := range ill {
		r.severity = max(r.severity, p.severity())
	}
	r.text = fit(groupBytes, func(b *strings.Builder, d detail) {
		if len(ill) == 0 {
			fmt.Fprintf(b, "%s: nothing wrong found; %s\n", title, census(well))
		} else {
			fmt.Fprintf(b, "%s: %d of %d containers need attention\n", title, len(ill), len(patients))
		}
		for _, p := range ill {
			p.writeIn(b, causes[p.Name] && p.because() == "", d)
		}
		if len(ill) > 0 && len(well) > 0 {
			fmt.Fprintf(b, "The other %d: %s\n", len(well), census(well))
		}
		if len(old) > 0 {
			fmt.Fprintf(b, "Failed over a week ago: %s\n", names(old))
		}
		if unread := slices.DeleteFunc(slices.Clone(patients), func(p patient) bool { return len(p.Gaps) == 0 }); len(unread) > 0 {
			fmt.Fprintf(b, "NOT CHECKED in full: %s; for the first, %s\n", names(unread), clip(unread[0].Gaps[0], d.width))
		}
	})
	return r
}

func (p patient) writeIn(b *strings.Builder, isRoot bool, d detail) {
	prefix := p.Name + ": "
	if isRoot {
		// That others need it is known; that this is all that ails them is not.
		prefix = p.Name + " (likely root cause): "
	}
	for _, finding := range p.findings {
		// A container that was stopped on purpose is listed only because others need it.
		if finding.Severity == p.severity() || finding.Severity > Note {
			p.write(b, prefix, finding, d)
			prefix = p.Name + ": "
		}
	}
}

// causesFirst orders by severity and recency, and then puts each container right after its cause.
func causesFirst(ill []patient) []patient {
	slices.SortStableFunc(ill, func(a, b patient) int {
		return cmp.Or(cmp.Compare(b.severity(), a.severity()), b.State.FinishedAt.Compare(a.State.FinishedAt))
	})
	var ordered []patient
	placed := map[string]bool{}
	var place func(patient)
	place = func(p patient) {
		if placed[p.Name] {
			return
		}
		placed[p.Name] = true
		if i := slices.IndexFunc(ill, func(cause patient) bool { return cause.Name == p.because() }); i >= 0 {
			place(ill[i])
		}
		ordered = append(ordered, p)
	}
	for _, p := range ill {
		place(p)
	}
	return ordered
}

func (p patient) write(b *strings.Builder, prefix string, finding Finding, d detail) {
	fmt.Fprintf(b, "%s %s%s\n", [...]string{Note: "note", Warning: "WARN", Failure: "FAIL"}[finding.Severity], prefix, finding.Summary)
	for _, evidence := range finding.Evidence {
		fmt.Fprintf(b, "  %s\n", clip(evidence, d.width))
	}
	lines := slices.Clone(finding.Lines[:min(len(finding.Lines), d.groups)])
	slices.SortStableFunc(lines, func(a, b *logs.Group) int { return a.Last.Compare(b.Last) })
	for _, g := range lines {
		fmt.Fprintf(b, "  %s %s\n", g.When(p.Now), clip(g.Text, d.width))
		for _, frame := range g.Frames(d.trace) {
			fmt.Fprintf(b, "    %s\n", clip(frame, d.width/2))
		}
	}
	if finding.Next != "" {
		fmt.Fprintf(b, "  next: %s\n", finding.Next)
	}
}

func clip(text string, width int) string {
	if text = plain.Line(text); len(text) <= width {
		return text
	}
	// Errors tend to end with their cause.
	tail := text[len(output.Head(text, len(text)-width/3)):]
	return output.Head(text, width-len(tail)) + " … " + tail
}

// mask hides secrets in the facts that do not come from the log.
func (f *Facts) mask(m *redact.Masker) {
	f.State.Error, f.HealthCommand = m.Text(f.State.Error), m.Args(f.HealthCommand)
	if h := f.State.Health; h != nil {
		for i := range h.Checks {
			h.Checks[i].Output = m.Text(plain.Text(h.Checks[i].Output))
		}
	}
}

func census(well []patient) string {
	counts := map[string]int{}
	for _, p := range well {
		kind := p.State.Status
		switch {
		case p.is("exited") && p.State.ExitCode == 0 && !p.stoppedOnPurpose():
			kind = "finished"
		case p.is("exited"):
			kind = "stopped"
		case p.is("created"):
			kind = "never started"
		}
		counts[kind]++
	}
	var parts []string
	for _, kind := range slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) }) {
		parts = append(parts, fmt.Sprintf("%d %s", counts[kind], kind))
	}
	return cmp.Or(strings.Join(parts, ", "), "no other containers")
}

func names(patients []patient) string {
	var list []string
	for _, p := range patients[:min(len(patients), mostNames)] {
		list = append(list, p.Name)
	}
	if more := len(patients) - mostNames; more > 0 {
		list = append(list, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(list, ", ")
}
