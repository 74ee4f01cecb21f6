package prune

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"mcpops/backend/engine"
	"mcpops/backend/gate"
	"mcpops/backend/output"
)

// carryOut removes what is in a plan and still unused.
func carryOut(ctx context.Context, t *gate.Target, k kind, o Options) (output.Result, error) {
	p, err := loadPlan(t, o.Kind, o.Plan)
	if err != nil {
		return output.Result{}, err
	}
	found, err := k.survey(ctx, t, All)
	if err != nil {
		return output.Result{}, err
	}
	items, skipped := stillUnused(p.Items, found)
	report := func(verb string, items []item) output.Result {
		result := output.Textf("%s: %s %s.\n%s", t.Host.Name, verb, k.total(items), strings.Join(skipped, "\n"))
		result.Rest = "a new plan shows what is left"
		return result
	}
	if o.DryRun {
		return report("would remove", items), nil
	}
	if len(items) == 0 {
		return report("removed", nil), nil
	}
	var names []string
	if k.sample == 0 {
		for _, it := range items {
			names = append(names, it.Name)
		}
	}
	e, err := t.PermitWith("remove "+k.total(items), strings.Join(names, "\n"))
	if err != nil {
		return output.Result{}, err
	}
	// Of two calls with one plan, one gets to remove its file.
	if os.Remove(planPath(t, o.Plan)) != nil {
		return output.Result{}, noPlan(o.Plan)
	}
	removed, failed := removeAll(ctx, t, e, k, items)
	if skipped = append(skipped, failed...); len(removed) == 0 {
		return output.Result{}, errors.New("nothing was removed.\n" + strings.Join(skipped, "\n"))
	}
	return report("removed", removed), nil
}

// stillUnused returns the planned items that are as they were, and a line on each of the others.
func stillUnused(planned, found []item) (items []item, skipped []string) {
	now := map[string]item{}
	for _, it := range found {
		now[it.ID] = it
	}
	for _, was := range planned {
		switch it, exists := now[was.ID]; {
		case !exists:
			skipped = append(skipped, "skipped "+was.Name+": already gone")
		case it.kept != "":
			skipped = append(skipped, "skipped "+was.Name+": now "+it.kept)
		case it.Mark != was.Mark:
			skipped = append(skipped, "skipped "+was.Name+": used or renamed since the plan")
		default:
			it.Size = was.Size
			items = append(items, it)
		}
	}
	return items, skipped
}

// removeAll goes round again for items that only others of the plan were holding.
func removeAll(ctx context.Context, t *gate.Target, e *engine.Engine, k kind, items []item) (removed []item, failed []string) {
	for all := len(items); len(items) > 0; {
		var held []item
		for _, it := range items {
			if ctx.Err() != nil {
				return removed, append(failed, "the rest were left, as the call was cancelled")
			}
			t.Progress("removing %d of %d", len(removed)+1, all)
			switch err := k.remove(context.WithoutCancel(ctx), e, it); {
			case err == nil:
				removed = append(removed, it)
			case errors.Is(err, errHeld):
				held = append(held, it)
			default:
				failed = append(failed, fmt.Sprintf("skipped %s: %v", it.Name, err))
			}
		}
		if len(held) == len(items) {
			return removed, append(failed, fmt.Sprintf("skipped %d: %v", len(held), errHeld))
		}
		items = held
	}
	return removed, failed
}
