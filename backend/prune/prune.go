// Package prune removes what nothing uses, in two steps: a plan, and then exactly that plan.
package prune

import (
	"context"
	"errors"
	"fmt"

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
	// sample, unless zero, is how many items are worth a line. Otherwise a plan holds only what it can show.
	sample     int
	sizeless   bool
	noun, note string
}

func kindOf(name string) kind {
	switch name {
	case "containers":
		return kind{
			survey: surveyContainers, measure: measureContainers, remove: removeContainer,
			noun: "container", note: "Their logs and files go with them; their volumes stay.",
		}
	case "images":
		return kind{
			survey: surveyImages, measure: measureImages, remove: removeImage,
			noun: "image", note: "Sizes leave out layers that images share.",
		}
	case "networks":
		return kind{survey: surveyNetworks, remove: removeNetwork, noun: "network", sizeless: true}
	default:
		return kind{survey: surveyCache, remove: removeCache, sample: 10, noun: "build cache record", note: "Later builds redo these steps."}
	}
}

// total counts items and, if they have sizes, adds those up.
func (k kind) total(items []item) string {
	text := fmt.Sprintf("%d %s", len(items), k.noun)
	if len(items) != 1 {
		text += "s"
	}
	if k.sizeless {
		return text
	}
	var size int64
	for _, it := range items {
		size += max(it.Size, 0)
	}
	return text + ", " + units.HumanSize(float64(size))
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
