package triage

import (
	"fmt"
	"slices"
	"strings"

	"mcpops/backend/logs"
	"mcpops/backend/output"
	"mcpops/backend/plain"
)

// detail is how much evidence a finding shows.
type detail struct{ groups, trace, width int }

// details go from the most to the least. A report takes the first that fits its size.
var details = []detail{{5, 8, 400}, {4, 4, 300}, {2, 3, 240}, {1, 2, 200}, {1, 0, 160}}

// fit joins a head, entries and a foot in at most size bytes. It gives up evidence first, then the
// later entries' details, and last those entries themselves.
func fit(size int, head, foot string, entries []entry) string {
	room := size - len(head) - len(foot)
	texts := make([]string, len(entries))
	for _, d := range details {
		total := 0
		for i, e := range entries {
			texts[i] = e.text(d)
			total += len(texts[i])
		}
		if total <= room {
			return strings.TrimSuffix(head+strings.Join(texts, "")+foot, "\n")
		}
	}
	const markerRoom = 400
	room -= markerRoom
	body := ""
	for i, text := range texts {
		if len(body)+len(text) > room/2 {
			text = text[:strings.IndexByte(text, '\n')+1]
		}
		if len(body)+len(text) > room {
			var rest []string
			for _, e := range entries[i:] {
				rest = append(rest, e.Name)
			}
			body += fmt.Sprintf("[truncated: %d more findings, of %s]\n", len(texts)-i, names(slices.Compact(rest)))
			break
		}
		body += text
	}
	return strings.TrimSuffix(head+body+foot, "\n")
}

// entry is a finding in its place in a report.
type entry struct {
	*Facts
	prefix  string
	finding Finding
}

func (e entry) text(d detail) string {
	b, finding := &strings.Builder{}, e.finding
	fmt.Fprintf(b, "%s %s%s\n", [...]string{Note: "note", Warning: "WARN", Failure: "FAIL"}[finding.Severity], e.prefix, finding.Summary)
	for _, evidence := range finding.Evidence {
		fmt.Fprintf(b, "  %s\n", clip(evidence, d.width))
	}
	lines := slices.Clone(finding.Lines[:min(len(finding.Lines), d.groups)])
	slices.SortStableFunc(lines, func(a, b *logs.Group) int { return slices.Index(e.Log, a) - slices.Index(e.Log, b) })
	for _, g := range lines {
		fmt.Fprintf(b, "  %s %s\n", g.When(e.Now), clip(g.Text, d.width))
		for _, frame := range g.Frames(d.trace) {
			fmt.Fprintf(b, "    %s\n", clip(frame, d.width/2))
		}
	}
	if finding.Next != "" {
		fmt.Fprintf(b, "  next: %s\n", finding.Next)
	}
	return b.String()
}

func clip(text string, width int) string {
	if text = plain.Line(text); len(text) <= width {
		return text
	}
	// Errors tend to end with their cause.
	tail := text[len(output.Head(text, len(text)-width/3)):]
	return output.Head(text, width-len(tail)) + " … " + tail
}
