package wait

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/docker/go-units"

	"mcpops/backend/containers"
	"mcpops/backend/engine"
	"mcpops/backend/events"
	"mcpops/backend/gate"
	"mcpops/backend/logs"
	"mcpops/backend/output"
	"mcpops/backend/plain"
)

const (
	evidenceRead, evidenceShown = 1000, 5
	maxLine                     = 500
)

func (w *waiter) done(what string) string {
	return fmt.Sprintf("Done after %.1fs: %s %s.", time.Since(w.began).Seconds(), w.c.Name, what)
}

func (w *waiter) gaveUp(why string) string {
	return fmt.Sprintf("Gave up after %.1fs: %s %s.", time.Since(w.began).Seconds(), w.c.Name, why)
}

// exited is the verdict on an exit, which may be what was awaited.
func (w *waiter) exited(how string) string {
	if w.Until == Exited {
		return w.done(how)
	}
	return w.gaveUp(how)
}

func (w *waiter) matched(line string) string {
	return w.done("logged a match, and is "+w.state()) + "\n" + line
}

func (w *waiter) state() string {
	if w.removed {
		return "removed"
	}
	text := containers.State(w.c.State)
	if n := w.c.State.Restarts; n > 0 {
		text += fmt.Sprintf(", restart count %d", n)
	}
	return text
}

// ended is the verdict on a run that is over.
func (w *waiter) ended(ctx context.Context, run *engine.Container, code int) string {
	if w.c.State.Error != "" && !w.c.State.Live() {
		return w.gaveUp("could not start: " + brief(w.target.Masker().Text(w.c.State.Error)))
	}
	var unread string
	if w.Until == Log {
		if match, err := w.lastWords(ctx, run); match != "" {
			return w.matched(match)
		} else if err != nil {
			unread = "\nIts log could not be searched to the end: " + err.Error()
		}
	}
	const sigkill = 137
	what, asked := fmt.Sprintf("exited with code %d", code), w.askedToStop()
	switch {
	case asked:
		what = "was told to stop and " + what
	case code == sigkill && (w.c.State.OOMKilled || !w.runs.Last().Starved.IsZero()):
		what += ", killed for lack of memory (OOM)"
		if limit := run.Limits.Memory; limit > 0 {
			what += " at its limit of " + units.BytesSize(float64(limit))
		}
	}
	switch {
	case w.removed || w.c.State.Status == "removing":
		what += ", and was removed"
	case w.c.State.Live():
		what += "; it is now " + w.state()
	}
	verdict := w.exited(what)
	if asked || code == 0 && w.Until == Exited {
		return verdict + unread
	}
	return verdict + unread + w.evidence(ctx, run)
}

// lastSeen is the verdict on a container that is not found because it has been removed, as --rm does.
func (w *waiter) lastSeen(err error, history []engine.Event) (string, error) {
	if _, notFound := errors.AsType[*gate.NotFoundError](err); !notFound {
		return "", err
	}
	var removal engine.Event
	for _, e := range events.OfRemoved(history, w.Container) {
		if e.Action == "destroy" {
			removal = e
		}
	}
	w.c = &engine.Container{ID: removal.ID, Name: removal.Attributes["name"]}
	last := engine.RunsOf(w.c, history).Last()
	if last.Ended.IsZero() {
		return "", err
	}
	return w.exited(fmt.Sprintf("exited with code %d, and was removed with its log at %s UTC", last.ExitCode, removal.Time.Format(time.DateTime))), nil
}

func (w *waiter) timedOut(ctx context.Context) (string, error) {
	if err := w.look(ctx); err != nil {
		return "", err
	}
	what := "is " + w.state()
	switch {
	case w.c.State.Error != "":
		what += ", and could not start: " + brief(w.target.Masker().Text(w.c.State.Error))
	case w.doomed:
		what += ", and has been told to stop"
	case w.Until == Log:
		what += ", and no line of this run has matched"
	}
	verdict := fmt.Sprintf("Timed out after %.0fs: %s %s.", w.Timeout.Seconds(), w.c.Name, what)
	if w.c.State.Status != "running" {
		return verdict, nil
	}
	return verdict + w.lastCheck() + w.evidence(ctx, w.c), nil
}

func (w *waiter) lastCheck() string {
	health := w.c.State.Health
	if w.Until != Healthy || health == nil || len(health.Checks) == 0 {
		return ""
	}
	check := health.Checks[len(health.Checks)-1]
	return fmt.Sprintf("\nLast check (exit %d): %s", check.ExitCode, brief(w.target.Masker().Text(plain.Text(check.Output))))
}

// evidence returns the last errors of a run, or with none its last lines. The verdict stands without it.
func (w *waiter) evidence(ctx context.Context, run *engine.Container) string {
	window := logs.Window{Tail: evidenceRead, Since: run.State.LogStart(w.runs.Ends())}
	digest, _ := logs.Summarise(ctx, containers.LogSource(w.target, run), window, nil)
	groups, title := digest.Groups, "\nLast lines:"
	if len(groups) == 0 {
		return ""
	}
	// The last line stays, as a program's parting words need not sound like an error.
	last := groups[len(groups)-1]
	if slices.ContainsFunc(groups, func(g *logs.Group) bool { return g.Level >= logs.Error }) {
		groups, title = slices.DeleteFunc(groups, func(g *logs.Group) bool { return g.Level < logs.Error && g != last }), "\nLast errors, and last line:"
	}
	lines := []string{title}
	for _, g := range groups[max(0, len(groups)-evidenceShown):] {
		lines = append(lines, g.When(last.Last)+" "+brief(g.Text))
	}
	return strings.Join(lines, "\n")
}

// brief makes one short line of text that is already masked.
func brief(text string) string {
	return output.Clip(plain.Line(strings.TrimSpace(text)), maxLine)
}
