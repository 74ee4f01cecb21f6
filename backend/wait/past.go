package wait

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"mcpops/backend/engine"
	"mcpops/backend/gate"
)

// past is what a container's events have told.
type past struct {
	// signalled is when its latest run was last told to stop, if it was.
	signalled time.Time
	// starved is when the kernel last killed one of that run's processes for memory.
	starved  time.Time
	deaths   []time.Time
	exitCode int
}

func (p *past) add(e engine.Event) {
	switch {
	case e.Action == "start":
		p.signalled, p.starved = time.Time{}, time.Time{}
	case e.Action == "oom":
		p.starved = e.Time
	case e.Action == "die":
		p.deaths, p.exitCode = append(p.deaths, e.Time), e.Number("exitCode")
		if e.Time.Sub(p.signalled) > engine.LongestStop {
			p.signalled = time.Time{}
		}
	case e.AsksToStop():
		p.signalled = e.Time
	}
}

// lastSeen is the verdict on a container that is not found because it has been removed, as --rm does.
func (w *waiter) lastSeen(err error, history []engine.Event) (string, error) {
	if _, notFound := errors.AsType[*gate.NotFoundError](err); !notFound {
		return "", err
	}
	ref := w.Container
	var gone *engine.Event
	for _, e := range slices.Backward(history) {
		switch {
		case e.Type != "container":
		case gone == nil && e.Action == "destroy" && (e.Attributes["name"] == ref || len(ref) >= 12 && strings.HasPrefix(e.ID, ref)):
			gone = &e
		case gone != nil && e.Action == "die" && e.ID == gone.ID:
			w.c = &engine.Container{Name: ref}
			what := fmt.Sprintf("exited with code %d, and was removed with its log at %s UTC", e.Number("exitCode"), gone.Time.Format(time.DateTime))
			if w.Until == Exited {
				return w.done(what), nil
			}
			return w.gaveUp(what), nil
		}
	}
	return "", err
}
