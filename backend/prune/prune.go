// Package prune removes what nothing uses, in two steps: a plan, and then exactly that plan.
package prune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/docker/go-units"

	"mcpops/backend/engine"
	"mcpops/backend/gate"
	"mcpops/backend/output"
)

// The scopes of a prune of images. Each includes the one before.
const (
	Untagged = "untagged"
	Pulled   = "pulled"
	All      = "all"
)

// Why things are kept, each to follow a count or "now".
const (
	inUse     = "in use"
	protected = "protected"
	forHosted = "needed by hosted servers"
)

// Options are what to prune.
type Options struct {
	// Kind is containers, images, networks or build-cache.
	Kind, Scope string
	// Plan is the id of the plan to carry out. Without it, one is made.
	Plan   string
	DryRun bool
}

// item is one thing that could be removed.
type item struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Size int64  `json:"size"`
	// Mark changes when the thing has been used or named anew.
	Mark string `json:"mark"`

	about string
	// kept is why it must stay, or "".
	kept string
	tags []string
}

// kind is how one sort of thing is found and removed.
type kind struct {
	survey func(ctx context.Context, t *gate.Target, scope string) ([]item, error)
	// measure gives sizes by id, where the survey does not. It is slow, so only a plan pays for it.
	measure func(ctx context.Context, r *engine.Reader) (map[string]int64, error)
	remove  func(ctx context.Context, e *engine.Engine, it item) error
	// shown, unless zero, is how many items are worth a line. Otherwise a plan holds only what it can show.
	shown int
	note  string
}

func kindOf(name string) kind {
	switch name {
	case "containers":
		return kind{
			survey: surveyContainers, measure: measureContainers, remove: removeContainer,
			note: "Their logs and files go with them; their volumes stay.",
		}
	case "images":
		return kind{survey: surveyImages, measure: measureImages, remove: removeImage, note: "Sizes leave out layers that images share."}
	case "networks":
		return kind{survey: surveyNetworks, remove: removeNetwork}
	default:
		return kind{survey: surveyCache, remove: removeCache, shown: 10, note: "Later builds redo these steps."}
	}
}

// Prune makes a plan, or carries one out.
func Prune(ctx context.Context, t *gate.Target, o Options) (output.Result, error) {
	if o.Scope != "" && o.Kind != "images" {
		return output.Result{}, errors.New("scope is only for kind=images")
	}
	if o.Plan == "" {
		return propose(ctx, t, kindOf(o.Kind), o)
	}
	return carryOut(ctx, t, kindOf(o.Kind), o)
}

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
	rows, rest := fit(items, t.Budget()/2), ""
	if k.shown > 0 {
		rows = rows[:min(len(rows), k.shown)]
	}
	if more := len(items) - len(rows); more > 0 && k.shown > 0 {
		rest = fmt.Sprintf("And %d smaller ones.", more)
	} else if more > 0 {
		items, rest = items[:len(rows)], fmt.Sprintf("%d more are left for another plan.", more)
	}
	next := "A dry run saves no plan."
	if !o.DryRun {
		id, err := savePlan(t, o.Kind, items)
		if err != nil {
			return output.Result{}, err
		}
		next = fmt.Sprintf("To remove exactly these, call again within %.0f minutes with plan=%s", planLife.Minutes(), id)
	}
	result := output.Textf("%s: would remove %s; nothing is removed yet.\n%s", t.Host.Name, total(o.Kind, items), strings.Join(rows, "\n"))
	result.Notes = slices.DeleteFunc([]string{rest, k.note, kept, next}, func(note string) bool { return note == "" })
	return result, nil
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

func total(kind string, items []item) string {
	var size int64
	for _, it := range items {
		size += max(it.Size, 0)
	}
	noun := strings.Replace(strings.TrimSuffix(kind, "s"), "build-cache", "build cache record", 1)
	if len(items) != 1 {
		noun += "s"
	}
	if kind == "networks" {
		return fmt.Sprintf("%d %s", len(items), noun)
	}
	return fmt.Sprintf("%d %s, %s", len(items), noun, units.HumanSize(float64(size)))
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
