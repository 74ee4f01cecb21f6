package stack

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"mcpops/backend/compose"
	"mcpops/backend/containers"
	"mcpops/backend/deploy"
	"mcpops/backend/engine"
	"mcpops/backend/output"
)

func (j *job) up(ctx context.Context) (output.Result, error) {
	rules, notes, err := j.admit(ctx)
	if err != nil {
		return output.Result{}, err
	}
	plan, touched := strings.Join(append([]string{j.model.describe(j.target.Masker())}, notes...), "\n"), j.inModel(j.existing)
	if j.DryRun {
		return j.dryResult(plan, touched, rules.Unchecked()...)
	}
	e, err := j.permit(plan, touched)
	if err != nil {
		return output.Result{}, err
	}
	if err := rules.CheckOnHost(ctx, e); err != nil {
		return output.Result{}, err
	}
	failure := j.execute(ctx, e, j.model.text, "up", "--detach")
	now, err := j.members(ctx)
	if err != nil {
		return output.Result{}, errors.Join(failure, err)
	}
	now = j.inModel(now)
	lines, failed := make([]string, len(now)), make([]bool, len(now))
	var group sync.WaitGroup
	for i, c := range now {
		group.Go(func() { lines[i], failed[i] = j.fate(ctx, c) })
	}
	group.Wait()
	text := strings.Join(slices.Concat(lines, notes), "\n")
	switch {
	case failure != nil:
		return output.Result{}, fmt.Errorf("%w\n%s", failure, text)
	case slices.Contains(failed, true):
		return output.Result{}, fmt.Errorf("%s was started, but is not well:\n%s", j.Project, text)
	}
	return output.Textf("%s: %s is up\n%s", j.target.Host.Name, j.Project, text), nil
}

// inModel returns the containers that up may start or replace.
func (j *job) inModel(all []*engine.Container) []*engine.Container {
	return slices.DeleteFunc(slices.Clone(all), func(c *engine.Container) bool {
		return compose.OneOff(c) || j.model.Services[c.Labels[compose.ServiceLabel]] == nil
	})
}

// fate says what up has made of a container.
func (j *job) fate(ctx context.Context, c *engine.Container) (line string, failed bool) {
	switch {
	case c.State.Status == "created":
		// Compose has just replaced what was there, and the next up starts this one.
		return c.Name + " was created, but not started", true
	case slices.ContainsFunc(j.existing, func(old *engine.Container) bool {
		return old.ID == c.ID && old.State.StartedAt.Equal(c.State.StartedAt) && old.State.Live() == c.State.Live()
	}):
		unhealthy := c.State.Live() && c.State.Health != nil && c.State.Health.Status == "unhealthy"
		return c.Name + " is unchanged: " + containers.State(c.State) + deploy.Published(c), unhealthy || c.State.Status == "restarting"
	}
	outcome, err := deploy.Watch(ctx, j.target, c.ID, deploy.UsualPatience())
	if err != nil {
		return c.Name + " could not be watched: " + err.Error(), true
	}
	line = c.Name + " " + outcome.Summary + deploy.Published(outcome.Container)
	if outcome.Failed() {
		line += "\n" + outcome.Evidence
	}
	return line, outcome.Failed()
}
