package prune

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/docker/go-units"

	"mcpops/backend/compose"
	"mcpops/backend/containers"
	"mcpops/backend/engine"
	"mcpops/backend/gate"
	"mcpops/backend/update"
)

func surveyContainers(ctx context.Context, t *gate.Target, _ string) ([]item, error) {
	list, err := t.Reader.List(ctx, engine.Filter{})
	if err != nil {
		return nil, err
	}
	all, err := containers.Details(ctx, t, list)
	if err != nil {
		return nil, err
	}
	unfinished := update.Unfinished(t)
	var ties []engine.Tie
	for _, c := range all {
		ties = append(ties, c.Ties()...)
	}
	items := make([]item, len(all))
	for i, c := range all {
		it := item{ID: c.ID, Name: c.Name, Mark: c.Name + " " + c.State.StartedAt.UTC().String(), about: describeContainer(c)}
		tied := slices.ContainsFunc(ties, func(tie engine.Tie) bool {
			return tie.To == c.Name || len(tie.To) >= 4 && strings.HasPrefix(c.ID, tie.To)
		})
		switch {
		case c.State.Live(), c.State.Status == "removing", c.AutoRemove, c.IsSwarmTask(), tied:
			it.kept = inUse
		case t.Unprotected(c) != nil:
			it.kept = protected
		case update.SetAside(c.Name), slices.Contains(unfinished, c.ID):
			it.kept = "held by an unfinished update"
		}
		items[i] = it
	}
	return items, nil
}

func describeContainer(c *engine.Container) string {
	about := containers.State(c.State) + " " + ago(c.State.FinishedAt)
	if c.State.FinishedAt.IsZero() {
		about = "never started, created " + ago(c.Created)
	}
	about += ", of " + containers.Image(c.Image)
	if project := c.Labels[compose.ProjectLabel]; project != "" {
		about += ", in project " + project
	}
	return about
}

func ago(then time.Time) string {
	return strings.ToLower(units.HumanDuration(time.Since(then))) + " ago"
}

func measureContainers(ctx context.Context, r *engine.Reader) (map[string]int64, error) {
	usage, err := r.DiskUsage(ctx, engine.DiskContainers)
	sizes := map[string]int64{}
	for _, c := range usage.Containers {
		sizes[c.ID] = c.Size
	}
	return sizes, err
}

func removeContainer(ctx context.Context, e *engine.Engine, it item) error {
	return e.Remove(ctx, it.ID, false, false)
}
