package logs

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"mcpops/backend/plain"
)

func (q *selection) summarise(ctx context.Context, src Source) *excerpt {
	digest, err := Summarise(ctx, src, q.Window(), q.pattern)
	return &excerpt{name: src.Name, digest: digest, err: err, opened: err == nil || digest.Lines > 0}
}

// renderGroups keeps the gravest and newest groups where there are too many.
func (q *selection) renderGroups(sources []Source, excerpts []*excerpt) string {
	type shown struct {
		*Group
		text string
	}
	var all []shown
	var lines, groups, ungrouped int
	now := time.Now()
	for i, e := range excerpts {
		digest := e.digest
		lines, ungrouped = lines+digest.Lines, ungrouped+digest.Ungrouped
		groups += len(digest.Groups) + e.shed
		name := ""
		if len(sources) > 1 {
			name = plain.Line(sources[i].Name) + "| "
		}
		for _, g := range digest.Groups {
			all = append(all, shown{g, strings.Join(append([]string{g.When(now) + " " + name + g.Text}, g.Trace...), "\n    ")})
		}
	}
	head := fmt.Sprintf("[%d lines read; %d groups, each shown by its newest line; times are UTC]\n", lines, groups) + warnings(sources, excerpts)

	slices.SortStableFunc(all, func(a, b shown) int { return byWeight(a.Group, b.Group) })
	const markerRoom = 120
	kept, room := 0, q.MaxBytes-len(head)-markerRoom
	for ; kept < min(len(all), q.Tail) && room > len(all[kept].text); kept++ {
		room -= len(all[kept].text) + 1
	}
	for _, s := range all[kept:] {
		ungrouped += s.Count
	}
	if ungrouped > 0 {
		head += fmt.Sprintf("[truncated: %d messages of older or milder kinds; narrow with grep or since]\n", ungrouped)
	}
	all = all[:kept]
	slices.SortStableFunc(all, func(a, b shown) int { return a.Last.Compare(b.Last) })
	texts := make([]string, len(all))
	for i, s := range all {
		texts[i] = s.text
	}
	return strings.TrimSuffix(head+strings.Join(texts, "\n"), "\n")
}

// When gives a group's times and count: "12:00:01", or "12:00:01 [x25 to 12:00:30]". A time
// that is not of today has its date.
func (g *Group) When(now time.Time) string {
	format := func(t, since time.Time) string {
		if SameDay(t, since) {
			return t.UTC().Format(clock)
		}
		return t.UTC().Format(time.DateTime)
	}
	switch first := format(g.First, now); {
	case g.Count == 1:
		return first
	case g.First.Unix() == g.Last.Unix():
		return fmt.Sprintf("%s [x%d]", first, g.Count)
	default:
		return fmt.Sprintf("%s [x%d to %s]", first, g.Count, format(g.Last, g.First))
	}
}
