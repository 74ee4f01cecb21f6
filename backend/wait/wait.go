// Package wait follows a container's events and log until it reaches a state, or no longer can.
package wait

import (
	"context"
	"errors"
	"fmt"
	"time"

	"mcpops/backend/engine"
	"mcpops/backend/gate"
	"mcpops/backend/logs"
	"mcpops/backend/output"
)

// What can be waited for.
const (
	Running = "running"
	Healthy = "healthy"
	Exited  = "exited"
	Log     = "log"
)

const (
	// restartGap is how long a container that was told to stop gets to start again: until then, nothing
	// tells a restart from a stop. A slow start needs no more, as the engine holds back an inspection meanwhile.
	restartGap = time.Second
	// stopPatience is how long after a signal a container that still runs is taken to be stopping.
	stopPatience = 30 * time.Second
	// startCheck is how often a container that is yet to start is looked at: a start that fails gives no event.
	startCheck = time.Second
	// steady is how long a run that follows a crash must last to count as running, as a crash loop runs in short bursts.
	steady = 2 * time.Second
)

// Request is what to wait for. Pattern goes with [Log].
type Request struct {
	Container, Until, Pattern string
	Timeout                   time.Duration
}

type waiter struct {
	Request
	target  *gate.Target
	pattern *logs.Pattern
	began   time.Time
	// skew is how far the engine's clock is ahead of ours.
	skew time.Duration

	// c is the latest look at the container, which may be ahead of the events.
	c       *engine.Container
	removed bool
	// runs are what its events have told so far.
	runs engine.Runs
	// doomed is set while the run that the first look found is being stopped, and so proves nothing.
	doomed bool
	// gap is set between a requested stop and the start that may follow it.
	gap <-chan time.Time
	// again is set while what is awaited would give no event.
	again  <-chan time.Time
	search *search
}

// For waits, and says what came of it. A container that fails, or takes too long, is a result and not an error.
func For(ctx context.Context, t *gate.Target, req Request) (output.Result, error) {
	w := &waiter{Request: req, target: t, began: time.Now()}
	var err error
	switch {
	case req.Until == Log && req.Pattern == "":
		return output.Result{}, errors.New("until=log needs pattern")
	case req.Until != Log && req.Pattern != "":
		return output.Result{}, errors.New("pattern goes only with until=log")
	case req.Until == Log:
		if w.pattern, err = logs.Compile(req.Pattern); err != nil {
			return output.Result{}, fmt.Errorf("pattern: %w", err)
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	verdict, err := w.run(ctx)
	return output.Text(verdict), err
}

// run returns the first verdict that a step gives. A step that gives "" has none yet.
func (w *waiter) run(ctx context.Context) (verdict string, err error) {
	timeout := time.After(w.Timeout)
	// The clock is read before the first look, and the events are followed from that time, so none is missed.
	now, history, err := w.firstLook(ctx)
	if err != nil {
		return w.lastSeen(err, history)
	}
	if verdict = w.opening(ctx, now); verdict != "" {
		return verdict, nil
	}
	w.target.Progress("waiting for %s: %s", w.c.Name, w.Until)
	events, failed := make(chan engine.Event), make(chan error, 1)
	id, firstStart := w.c.ID, w.c.State.StartedAt
	go func() {
		failed <- w.target.Reader.FollowEvents(ctx, id, now, func(e engine.Event) {
			select {
			case events <- e:
			case <-ctx.Done():
			}
		})
	}()
	for verdict == "" && err == nil {
		if w.again == nil && w.c.State.Status != "running" && w.c.State.Status != "paused" {
			w.again = time.After(startCheck)
		}
		select {
		case e := <-events:
			if w.runs.Add(e, w.c.StopSignal); !e.Time.Before(firstStart) {
				verdict, err = w.react(ctx, e)
			}
		case <-w.search.ended():
			verdict, err = w.searched(ctx)
		case <-w.gap:
			verdict, err = w.afterGap(ctx)
		case <-w.again:
			verdict, err = w.lookAgain(ctx)
		case <-timeout:
			return w.timedOut(ctx)
		case err = <-failed:
		}
	}
	return verdict, err
}

func (w *waiter) firstLook(ctx context.Context) (now time.Time, history []engine.Event, err error) {
	info, err := w.target.Reader.Info(ctx)
	if err != nil {
		return now, nil, err
	}
	w.skew = time.Until(info.Now)
	if history, err = w.target.Reader.History(ctx, info.Now); err != nil {
		return now, nil, err
	}
	if w.c, err = w.target.Container(ctx, w.Container); err != nil {
		return now, history, err
	}
	w.runs = engine.RunsOf(w.c, history)
	return info.Now, history, nil
}

// opening judges the first look.
func (w *waiter) opening(ctx context.Context, now time.Time) string {
	state := w.c.State
	asked := w.runs.Last().Asked
	signalled := asked.After(state.StartedAt)
	switch {
	case w.Until == Healthy && (len(w.c.HealthCommand) == 0 || w.c.HealthCommand[0] == "NONE"):
		return w.gaveUp("has no health check; wait with until=log or until=running. It is " + w.state())
	case state.Status == "created" && state.Error == "", state.Status == "restarting" && w.Until != Exited:
		return ""
	case state.Status == "running", state.Status == "paused":
		w.doomed = signalled && now.Sub(asked) < stopPatience
		return w.judge(ctx)
	case state.FinishedAt.After(now):
		return "" // Its events are on their way.
	case signalled && w.Until == Running && state.Status == "exited" && state.Error == "":
		return "" // Whoever stopped it may start it.
	case signalled && w.Until != Exited && now.Sub(state.FinishedAt) < stopPatience:
		w.gap = time.After(restartGap)
		return ""
	}
	return w.ended(ctx, w.c, state.ExitCode)
}

// react takes the next event.
func (w *waiter) react(ctx context.Context, e engine.Event) (string, error) {
	switch e.Action {
	case "start":
		w.doomed, w.gap = false, nil
	case "die":
		if w.askedToStop() && w.Until != Exited {
			w.search.stop()
			w.search, w.gap = nil, time.After(restartGap)
			return "", nil
		}
		run := w.c
		if err := w.look(ctx); err != nil {
			return "", err
		}
		if w.c.State.StartedAt.Before(e.Time) {
			run = w.c
		}
		return w.ended(ctx, run, w.runs.Last().ExitCode), nil
	case "destroy":
		if w.removed = true; w.gap != nil {
			return w.ended(ctx, w.c, w.runs.Last().ExitCode), nil
		}
		return w.gaveUp("was removed"), nil
	case "unpause", "health_status: healthy", "health_status: unhealthy":
	default:
		return "", nil
	}
	if err := w.look(ctx); err != nil {
		return "", err
	}
	return w.judge(ctx), nil
}

func (w *waiter) askedToStop() bool { return !w.runs.Last().Asked.IsZero() }

// look inspects the container again.
func (w *waiter) look(ctx context.Context) error {
	c, err := w.target.Reader.Inspect(ctx, w.c.ID)
	if engine.IsNotFound(err) {
		w.removed = true
		return nil
	} else if err == nil {
		w.c = c
	}
	return err
}

// judge takes a container that runs. One that does not is left to its die event, which tells how it ended.
func (w *waiter) judge(ctx context.Context) string {
	state := w.c.State
	if w.removed || w.doomed {
		return ""
	}
	if w.Until == Log && w.search == nil && state.Live() {
		w.search = w.follow(ctx)
	}
	switch age := time.Since(state.StartedAt) + w.skew; {
	case state.Status != "running":
	case w.Until == Running && state.Restarts > 0 && age < steady:
		w.again = time.After(steady - age)
	case w.Until == Running, w.Until == Healthy && state.Health != nil && state.Health.Status == "healthy":
		return w.done("is " + w.state())
	case w.Until == Healthy && state.Health != nil && state.Health.Status == "unhealthy" && !w.askedToStop():
		return w.gaveUp("is unhealthy") + w.lastCheck()
	}
	return ""
}

func (w *waiter) lookAgain(ctx context.Context) (string, error) {
	w.again = nil
	switch err := w.look(ctx); {
	case err != nil:
		return "", err
	case w.c.State.Error != "" && !w.c.State.Live():
		return w.ended(ctx, w.c, w.c.State.ExitCode), nil
	case w.Until == Running:
		return w.judge(ctx), nil
	}
	return "", nil
}

func (w *waiter) afterGap(ctx context.Context) (string, error) {
	w.gap = nil
	if err := w.look(ctx); err != nil || w.c.State.Live() && !w.removed {
		return "", err
	}
	return w.ended(ctx, w.c, w.runs.Last().ExitCode), nil
}
