package logs

import (
	"cmp"
	"slices"
)

// shed has excerpts forget what the others have already pushed out of the result, so that
// a thousand logs take little more memory than ten. Those that are not yet read are nil.
func (q *selection) shed(excerpts []*excerpt) {
	holders := slices.DeleteFunc(slices.Clone(excerpts), func(e *excerpt) bool {
		return e == nil || len(e.entries)+len(e.digest.Groups) == 0
	})
	if q.Group {
		q.shedGroups(holders)
		return
	}
	kept := map[*excerpt][]entry{}
	for _, e := range q.merge(holders) {
		kept[e.source] = append(kept[e.source], *e)
	}
	for _, e := range holders {
		e.entries = kept[e]
	}
}

func (q *selection) shedGroups(excerpts []*excerpt) {
	var all []*Group
	for _, e := range excerpts {
		all = append(all, e.digest.Groups...)
	}
	slices.SortStableFunc(all, byWeight)
	best := map[*Group]bool{}
	for _, g := range all[:min(len(all), q.Tail)] {
		best[g] = true
	}
	for _, e := range excerpts {
		var kept []*Group
		for _, g := range e.digest.Groups {
			if best[g] {
				kept = append(kept, g)
			} else {
				e.shed, e.digest.Ungrouped = e.shed+1, e.digest.Ungrouped+g.Count
			}
		}
		e.digest.Groups = kept
	}
}

// byWeight puts the gravest groups first, and of those the newest.
func byWeight(a, b *Group) int { return cmp.Or(int(b.Level-a.Level), b.Last.Compare(a.Last)) }
