package prune

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/docker/go-units"

	"mcpops/backend/engine"
	"mcpops/backend/gate"
	"mcpops/backend/output"
)

// propose lists what could be removed and, except in a dry run, saves it as a plan.
func propose(ctx context.Context, t *gate.Target, k kind, o Options) (output.Result, error) {
	t.Progress("looking for unused %s", o.Kind)
	found, err := k.survey(ctx, t, cmp.Or(o.Scope, Untagged))
	if err != nil {
		return output.Result{}, err
	}
	kept := keptNote(found)
	items := slices.DeleteFunc(found, func(it item) bool { return it.kept != "" })
	if len(items) == 0 {
		return output.Textf("%s: no %s to remove.\n%s", t.Host.Name, o.Kind, kept), nil
	}
	if k.measure != nil {
		sizes, err := k.measure(ctx, t.Reader)
		if err != nil {
			return output.Result{}, err
		}
		for i := range items {
			items[i].Size = sizes[items[i].ID]
		}
	}
	slices.SortFunc(items, func(a, b item) int { return cmp.Or(cmp.Compare(b.Size, a.Size), strings.Compare(a.Name, b.Name)) })
	planned, rows, rest := k.choose(items, t.Budget()/2)
	next := "A dry run saves no plan."
	if !o.DryRun {
		id, err := savePlan(t, o.Kind, planned)
		if err != nil {
			return output.Result{}, err
		}
		next = fmt.Sprintf("To remove exactly these, call again within %.0f minutes with plan=%s", planLife.Minutes(), id)
	}
	result := output.Textf("%s: would remove %s; nothing is removed yet.\n%s", t.Host.Name, k.total(planned), strings.Join(rows, "\n"))
	result.Notes = slices.DeleteFunc([]string{rest, k.note, kept, next}, func(note string) bool { return note == "" })
	return result, nil
}

// choose returns the items of a plan, the rows that show them, and a note on the items that have no row.
func (k kind) choose(items []item, room int) (planned []item, rows []string, rest string) {
	rows = fit(items, room)
	if k.sample > 0 {
		rows = rows[:min(len(rows), k.sample)]
	}
	switch more := len(items) - len(rows); {
	case more == 0:
		return items, rows, ""
	case k.sample > 0:
		return items, rows, fmt.Sprintf("And %d smaller ones.", more)
	default:
		return items[:len(rows)], rows, fmt.Sprintf("%d more are left for another plan.", more)
	}
}

// fit returns a line for each of the first items that there is room for.
func fit(items []item, room int) (rows []string) {
	for _, it := range items {
		cells := []string{it.Name, it.about}
		if it.Size != engine.UnknownSize {
			cells = slices.Insert(cells, 1, units.HumanSize(float64(it.Size)))
		}
		row := strings.Join(cells, "\t")
		if room -= len(row) + 1; room < 0 && len(rows) > 0 {
			break
		}
		rows = append(rows, row)
	}
	return rows
}

func keptNote(items []item) string {
	counts := map[string]int{}
	for _, it := range items {
		counts[it.kept]++
	}
	delete(counts, "")
	var parts []string
	for _, why := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%d %s", counts[why], why))
	}
	if len(parts) == 0 {
		return ""
	}
	return "Kept: " + strings.Join(parts, "; ") + "."
}
