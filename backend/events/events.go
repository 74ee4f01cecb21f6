// Package events turns what an engine remembers into a short timeline.
package events

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"mcpops/backend/engine"
	"mcpops/backend/gate"
	"mcpops/backend/logs"
	"mcpops/backend/output"
	"mcpops/backend/plain"
)

// Window returns a span of time, given the time by an engine's clock. A zero bound is none.
type Window func(now time.Time) (since, until time.Time, err error)

type timeline struct {
	lines []line
	// short is set if the engine's history begins after the window does.
	short string
}

// Timeline returns the events of a host or of all hosts, oldest first. The container is optional, and may have been removed.
func Timeline(ctx context.Context, call *gate.Call, host, container string, window Window) (output.Result, error) {
	if _, _, err := window(time.Now()); err != nil {
		return output.Result{}, err
	}
	answers, notes, err := gate.Each(ctx, call, host, func(t *gate.Target) (timeline, error) {
		found, err := read(ctx, t, container, window)
		if _, absent := errors.AsType[*gate.NotFoundError](err); absent && host == gate.Everywhere {
			err = nil
		}
		return found, err
	})
	if err != nil {
		return output.Result{}, err
	}
	var lines []line
	for _, answer := range answers {
		for _, l := range answer.Value.lines {
			l.subject = prefixed(answer.Host, "/", l.subject)
			lines = append(lines, l)
		}
		if short := answer.Value.short; short != "" {
			notes = append(notes, prefixed(answer.Host, ": ", short))
		}
	}
	slices.SortStableFunc(lines, func(a, b line) int { return a.first.Compare(b.first) })
	const reserve = 256
	result := output.Text(render(lines, call.Budget()-len(strings.Join(notes, "\n[] "))-reserve))
	result.Notes = notes
	return result, nil
}

// prefixed puts a host's name before a text. An answer has a host only in a call on all of them.
func prefixed(host, separator, text string) string {
	if host == "" {
		return text
	}
	return host + separator + text
}

func read(ctx context.Context, t *gate.Target, container string, window Window) (found timeline, err error) {
	info, err := t.Reader.Info(ctx)
	if err != nil {
		return found, err
	}
	since, until, err := window(info.Now)
	if err != nil {
		return found, err
	}
	// All of it is read, to see how far back it goes.
	history, err := t.Reader.History(ctx, info.Now)
	if err != nil {
		return found, err
	}
	found.short = shortfall(history, since)
	list, err := t.Reader.List(ctx, engine.Filter{})
	if err != nil {
		return found, err
	}
	history = rewire(history, list)
	if container != "" {
		if history, err = only(ctx, t, history, container); err != nil {
			return found, err
		}
	}
	found.lines = fold(slices.DeleteFunc(history, func(e engine.Event) bool {
		return e.Time.Before(since) || !until.IsZero() && e.Time.After(until)
	}))
	return found, nil
}

func shortfall(history []engine.Event, since time.Time) string {
	if len(history) == 0 {
		return "the engine has no events since it started, and keeps none from before"
	}
	oldest := history[0].Time
	if !oldest.After(since) {
		return ""
	}
	why := "it keeps nothing from before it started"
	if len(history) >= engine.HistoryLimit {
		why = fmt.Sprintf("it keeps only its last %d events, health checks included", len(history))
	}
	return fmt.Sprintf("the engine's history reaches back only to %s UTC: %s", oldest.Format(time.DateTime), why)
}

// render keeps the newest lines that fit.
func render(lines []line, room int) string {
	if len(lines) == 0 {
		return "No events."
	}
	var out []string
	for i, l := range slices.Backward(lines) {
		text, day := l.first.Format(time.TimeOnly)+" "+plain.Line(l.subject+" "+l.text()), "# "+l.first.Format(time.DateOnly)+" UTC"
		out, room = append(out, text), room-len(text)-1
		if i > 0 && room < 0 {
			out = append(out, day, output.Marker(fmt.Sprintf("%d earlier lines", i), "get them with until="+l.first.Format(time.RFC3339Nano)))
			break
		}
		if i == 0 || !logs.SameDay(l.first, lines[i-1].first) {
			out, room = append(out, day), room-len(day)-1
		}
	}
	slices.Reverse(out)
	return strings.Join(out, "\n")
}
