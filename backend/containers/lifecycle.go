package containers

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"mcpops/backend/compose"
	"mcpops/backend/engine"
	"mcpops/backend/gate"
	"mcpops/backend/output"
)

// dependencyWait bounds a project's waits for its depends_on conditions, inside the minute that clients give a call.
const dependencyWait = 40 * time.Second

// action is one of start, stop and restart.
type action struct {
	verb, done string
	// needless reports whether a container is already as the action would leave it.
	needless func(engine.State) bool
	run      func(ctx context.Context, e *engine.Engine, id string) error
}

// Start starts a container, or a project in the order of its dependencies.
func Start(ctx context.Context, t *gate.Target, s Selector) (output.Result, error) {
	return operate(ctx, t, s, action{
		verb: "start", done: "started",
		needless: func(s engine.State) bool { return s.Status == "running" || s.Status == "restarting" },
		run:      func(ctx context.Context, e *engine.Engine, id string) error { return e.Start(ctx, id) },
	})
}

// Stop stops a container, or a project with its dependencies last.
func Stop(ctx context.Context, t *gate.Target, s Selector, seconds *int) (output.Result, error) {
	return operate(ctx, t, s, action{
		verb: "stop", done: "stopped",
		needless: func(s engine.State) bool { return !s.Live() },
		run:      func(ctx context.Context, e *engine.Engine, id string) error { return e.Stop(ctx, id, seconds) },
	})
}

// Restart restarts a container, or a project in the order of its dependencies.
func Restart(ctx context.Context, t *gate.Target, s Selector, seconds *int) (output.Result, error) {
	return operate(ctx, t, s, action{
		verb: "restart", done: "restarted",
		needless: func(engine.State) bool { return false },
		run:      func(ctx context.Context, e *engine.Engine, id string) error { return e.Restart(ctx, id, seconds) },
	})
}

func operate(ctx context.Context, t *gate.Target, s Selector, a action) (output.Result, error) {
	selected, err := Select(ctx, t, s)
	if err != nil {
		return output.Result{}, err
	}
	// Starting what `docker compose run` left would run its command, say a migration, again.
	if s.Project != "" {
		if selected = slices.DeleteFunc(selected, compose.OneOff); len(selected) == 0 {
			return output.Result{}, fmt.Errorf("project %s has only one-off containers; name one to %s it", s.Project, a.verb)
		}
	}
	var detail []string
	for _, c := range selected {
		if c.AutoRemove && a.verb == "stop" {
			detail = append(detail, c.Name+" was run with --rm, so this removes it and its anonymous volumes.")
		}
	}
	e, err := t.PermitWith(a.verb, strings.Join(detail, "\n"), selected...)
	if err != nil {
		return output.Result{}, err
	}
	waves := compose.Waves(selected)
	if a.verb == "stop" {
		slices.Reverse(waves)
	}
	batch := &batch{action: a, engine: e, all: selected, deadline: time.Now().Add(dependencyWait)}
	var lines []string
	for _, wave := range waves {
		lines = append(lines, batch.runWave(ctx, wave)...)
	}
	if len(batch.failed) > 0 {
		return output.Result{}, errors.New(strings.Join(lines, "\n"))
	}
	return output.Textf("%s: %s", t.Host.Name, strings.Join(lines, "\n")), nil
}

// batch goes on past a failure, except with what depends on the container that failed.
type batch struct {
	action
	engine   *engine.Engine
	all      []*engine.Container
	deadline time.Time
	failed   []*engine.Container
}

func (b *batch) runWave(ctx context.Context, wave []*engine.Container) []string {
	lines, failures := make([]string, len(wave)), make([]error, len(wave))
	var group sync.WaitGroup
	for i, c := range wave {
		group.Go(func() { lines[i], failures[i] = b.runOne(ctx, c) })
	}
	group.Wait()
	for i, c := range wave {
		if failures[i] != nil {
			lines[i] = fmt.Sprintf("could not %s %s: %v", b.verb, c.Name, failures[i])
			b.failed = append(b.failed, c)
		}
	}
	return lines
}

func (b *batch) runOne(ctx context.Context, c *engine.Container) (string, error) {
	if b.needless(c.State) || b.verb == "start" && b.jobIsDone(c) {
		return fmt.Sprintf("%s was already %s", c.Name, State(c.State)), nil
	}
	if b.verb == "start" && c.State.Status == "paused" {
		return "", errors.New("it is paused; the user can resume it with docker unpause, or docker_restart starts it afresh")
	}
	if b.verb != "stop" {
		if err := b.awaitDependencies(ctx, c); err != nil {
			return "", err
		}
	}
	if ctx.Err() != nil {
		return "", errors.New("not attempted, as the call was cancelled")
	}
	// The engine goes on whether or not anybody waits, and the audit log should have its answer.
	ctx = context.WithoutCancel(ctx)
	if err := b.run(ctx, b.engine, c.ID); err != nil {
		return "", err
	}
	line := b.done + " " + c.Name
	switch now, err := b.engine.Inspect(ctx, c.ID); {
	case c.AutoRemove && (b.verb == "stop" || engine.IsNotFound(err)):
		line += "; it was run with --rm, so it is now removed"
	case err == nil:
		line += ", now " + State(now.State)
	}
	return line, nil
}

// jobIsDone reports whether a container is a finished job, say a migration, that no stopped
// container waits for. Starting a project that is up must not run it again.
func (b *batch) jobIsDone(job *engine.Container) bool {
	done := false
	for _, c := range b.all {
		if slices.Contains(compose.Dependencies(c), compose.Dependency{Service: job.Labels[compose.ServiceLabel], Condition: compose.Completed}) {
			if done = c.State.Live(); !done {
				break
			}
		}
	}
	return done && job.State.Status == "exited" && job.State.ExitCode == 0
}

func (b *batch) awaitDependencies(ctx context.Context, c *engine.Container) error {
	for _, d := range compose.Dependencies(c) {
		for _, other := range b.all {
			if other == c || other.Labels[compose.ServiceLabel] != d.Service {
				continue
			}
			if slices.Contains(b.failed, other) {
				return fmt.Errorf("it depends on %s, which failed", other.Name)
			}
			if err := b.await(ctx, other, d.Condition); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *batch) await(ctx context.Context, c *engine.Container, condition string) error {
	for condition == compose.Healthy || condition == compose.Completed {
		now, err := b.engine.Inspect(ctx, c.ID)
		if err != nil {
			return err
		}
		s := now.State
		met, possible := s.Status == "exited" && s.ExitCode == 0, s.Live()
		if condition == compose.Healthy {
			met = s.Status == "running" && (s.Health == nil || s.Health.Status == "healthy")
			possible = s.Live() && s.Health != nil && s.Health.Status == "starting"
		}
		if met {
			break
		}
		if !possible || time.Now().After(b.deadline) {
			return fmt.Errorf("it depends on %s (%s), which is %s", c.Name, condition, State(s))
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(200 * time.Millisecond):
		}
	}
	return nil
}
