package triage

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"mcpops/backend/containers"
)

const (
	containerBytes, groupBytes = 2000, 4000
	// mostNames bounds a list of containers on one line.
	mostNames, namesWidth = 10, 300
	gapWidth              = 160
)

type report struct {
	text     string
	severity Severity
}

// allClear claims no more than was checked.
func allClear(patients ...patient) string {
	if slices.ContainsFunc(patients, func(p patient) bool { return len(p.Gaps) > 0 }) {
		return "nothing wrong found in what could be checked"
	}
	return "nothing wrong found"
}

func containerReport(host string, p patient) report {
	head := fmt.Sprintf("%s on %s: %s", clip(p.Name, gapWidth), host, containers.State(p.State))
	if p.severity() == Note {
		head += "; " + allClear(p)
	}
	var entries []entry
	for _, finding := range p.findings {
		entries = append(entries, entry{p.Facts, "", finding})
	}
	var foot strings.Builder
	for _, gap := range p.Gaps {
		fmt.Fprintf(&foot, "NOT CHECKED %s\n", clip(gap, gapWidth))
	}
	if p.LogTail > 0 {
		fmt.Fprintf(&foot, "NOT CHECKED its log before the last %d lines; docker_get_logs group=true reads it all\n", p.LogTail)
	}
	return report{severity: p.severity(), text: fit(containerBytes, head+"\n", foot.String(), entries)}
}

// groupReport gives the exceptions, each cause before what follows from it, and one line for the rest.
func groupReport(title string, patients []patient, wholeHost bool) report {
	causes := map[string]bool{}
	var ill, well []patient
	var old []string
	isNews := func(p patient) bool { return p.severity() > Note && (!wholeHost || !p.failedLongAgo()) }
	// A container that others need is listed with them, whatever its own state.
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
			old = append(old, p.Name)
		default:
			well = append(well, p)
		}
	}
	r := report{}
	var entries []entry
	for _, p := range causesFirst(ill, causes) {
		r.severity = max(r.severity, p.severity())
		entries = append(entries, p.entries(causes[p.Name] && p.because() == "")...)
	}
	head, foot := fmt.Sprintf("%s: %d of %d containers need attention\n", title, len(ill), len(patients)), ""
	switch {
	case len(ill) == 0 && len(old) > 0:
		head = fmt.Sprintf("%s: no recent failure found; %s\n", title, census(well))
	case len(ill) == 0:
		head = fmt.Sprintf("%s: %s; %s\n", title, allClear(patients...), census(well))
	case len(well) > 0:
		foot = fmt.Sprintf("The other %d: %s\n", len(well), census(well))
	}
	if len(old) > 0 {
		foot += "Failed over a week ago: " + names(old) + "\n"
	}
	r.text = fit(groupBytes, head, foot+gaps(patients), entries)
	return r
}

// gaps says what was not checked, a line for each kind.
func gaps(patients []patient) (text string) {
	const mostKinds = 4
	whose := map[string][]string{}
	for _, p := range patients {
		for _, gap := range p.Gaps {
			gap = clip(strings.ReplaceAll(gap, p.ID, "ID"), gapWidth)
			whose[gap] = append(whose[gap], p.Name)
		}
		if p.LogTail > 0 {
			gap := fmt.Sprintf("the log before its last %d lines", p.LogTail)
			whose[gap] = append(whose[gap], p.Name)
		}
	}
	for i, gap := range slices.Sorted(maps.Keys(whose)) {
		if i == mostKinds {
			return text + fmt.Sprintf("NOT CHECKED %d more things\n", len(whose)-i)
		}
		text += fmt.Sprintf("NOT CHECKED %s (%s)\n", gap, names(whose[gap]))
	}
	return text
}

func (p patient) entries(isRoot bool) (entries []entry) {
	prefix := p.Name + ": "
	if isRoot {
		// That others need it is known; that this is all that ails them is not.
		prefix = p.Name + " (likely root cause): "
	}
	for _, finding := range p.findings {
		// A container that was stopped on purpose is listed only because others need it.
		if finding.Severity == p.severity() || finding.Severity > Note {
			entries = append(entries, entry{p.Facts, prefix, finding})
			prefix = p.Name + ": "
		}
	}
	return entries
}

// causesFirst orders by severity and recency, and then puts each container right after its cause.
func causesFirst(ill []patient, causes map[string]bool) []patient {
	// Of equals, those in a chain go first: one fix there mends several.
	rank := func(p patient) int {
		if causes[p.Name] || p.because() != "" {
			return 2*int(p.severity()) + 1
		}
		return 2 * int(p.severity())
	}
	slices.SortStableFunc(ill, func(a, b patient) int {
		return cmp.Or(rank(b)-rank(a), b.State.FinishedAt.Compare(a.State.FinishedAt))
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

func names(all []string) string {
	n := min(len(all), mostNames)
	for n > 1 && len(strings.Join(all[:n], ", ")) > namesWidth {
		n--
	}
	list := clip(strings.Join(all[:n], ", "), namesWidth)
	if n < len(all) {
		list += fmt.Sprintf(" and %d more", len(all)-n)
	}
	return list
}
