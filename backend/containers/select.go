// Package containers lists, reads and operates the containers of a host.
package containers

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"mcpops/backend/compose"
	"mcpops/backend/engine"
	"mcpops/backend/gate"
	"mcpops/backend/suggest"
)

// Parallel bounds the quick requests that one call has under way on a host.
const Parallel = 8

// Selector names one container, or one Compose project.
type Selector struct{ Container, Project string }

// Select returns the containers that a selector names, by name.
func Select(ctx context.Context, t *gate.Target, s Selector) ([]*engine.Container, error) {
	return s.find(ctx, t, true)
}

func (s Selector) find(ctx context.Context, t *gate.Target, raw bool) ([]*engine.Container, error) {
	switch {
	case s.Container != "" && s.Project != "":
		return nil, errors.New("give container or project, not both")
	case s.Container != "":
		c, err := t.Container(ctx, s.Container)
		return []*engine.Container{c}, err
	case s.Project == "":
		return nil, errors.New("give container or project")
	}
	list, err := t.Reader.List(ctx, engine.Filter{Labels: []string{compose.ProjectLabel + "=" + s.Project}})
	if err != nil {
		return nil, err
	}
	if len(list) == 0 {
		return nil, noProject(ctx, t, s.Project)
	}
	return details(ctx, t, list, raw)
}

// Details inspects listed containers, leaving out those that have gone since.
func Details(ctx context.Context, t *gate.Target, list []engine.Summary) ([]*engine.Container, error) {
	return details(ctx, t, list, true)
}

// details can drop Raw, which is most of a record's size.
func details(ctx context.Context, t *gate.Target, list []engine.Summary, raw bool) ([]*engine.Container, error) {
	found := make([]*engine.Container, len(list))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(Parallel)
	for i, listed := range list {
		group.Go(func() (err error) {
			if found[i], err = t.Container(ctx, listed.ID); gone(err) {
				return nil
			}
			if err == nil && !raw {
				found[i].Raw = nil
			}
			return err
		})
	}
	err := group.Wait()
	return slices.DeleteFunc(found, func(c *engine.Container) bool { return c == nil }), err
}

func gone(err error) bool {
	_, ok := errors.AsType[*gate.NotFoundError](err)
	return ok
}

func noProject(ctx context.Context, t *gate.Target, project string) error {
	list, err := t.Reader.List(ctx, engine.Filter{Labels: []string{compose.ProjectLabel}})
	if err != nil {
		return err
	}
	var projects []string
	for _, c := range list {
		projects = append(projects, c.Labels[compose.ProjectLabel])
	}
	slices.Sort(projects)
	return fmt.Errorf("no Compose project %.100q%s", project, suggest.Hint(project, slices.Compact(projects)))
}
