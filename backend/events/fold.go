package events

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"mcpops/backend/engine"
	"mcpops/backend/logs"
)

const (
	// moment is how close events are that have one cause.
	moment = 3 * time.Second
	// longestCycle is the most steps that are seen to repeat: started, healthy, unhealthy, exited.
	longestCycle = 4
)

// The steps that a later event can turn into another.
const (
	created   = "created"
	started   = "started"
	signalled = "signalled"
	killed    = "killed"
	stopped   = "stopped"
	exited    = "exited"
	starved   = "had a process killed for memory"
)

// step is one thing that happened, however many events told of it.
type step struct {
	what        string
	details     []string
	first, last time.Time
	subject     string
	// stopping is set while an exit would be the outcome of this step.
	stopping bool
}

func (s *step) is(kinds ...string) bool { return slices.Contains(kinds, s.what) }

func (s *step) note(details ...string) {
	for _, detail := range details {
		if !slices.Contains(s.details, detail) {
			s.details = append(s.details, detail)
		}
	}
}

// line is a step, or a cycle of steps that was repeated.
type line struct {
	subject     string
	steps       []step
	count       int
	first, last time.Time
}

func (l line) text() string {
	parts := make([]string, len(l.steps))
	for i, s := range l.steps {
		if parts[i] = s.what; len(s.details) > 0 {
			parts[i] += " (" + strings.Join(s.details, ", ") + ")"
		}
	}
	text := strings.Join(parts, ", ")
	switch {
	case l.count == 1:
		return text
	case logs.SameDay(l.first, l.last):
		return fmt.Sprintf("%s [x%d to %s]", text, l.count, l.last.Format(time.TimeOnly))
	}
	return fmt.Sprintf("%s [x%d to %s]", text, l.count, l.last.Format(time.DateTime))
}

// fold makes lines of events, an object at a time.
func fold(history []engine.Event) (lines []line) {
	steps := map[string][]step{}
	var objects []string
	own := stopSignals(history)
	for _, e := range history {
		if noise(e) {
			continue
		}
		object := e.Type + e.ID
		if steps[object] == nil {
			objects = append(objects, object)
		}
		// A volume's creation is told again for each container that mounts it.
		if n := len(steps[object]); n > 0 && e.Action == "create" && steps[object][n-1].what == created {
			continue
		}
		if e.Action == "die" || e.Action == "stop" {
			steps[object] = dropCheckOfStop(steps[object])
		}
		if asks := e.AsksToStop(own[e.ID]); !absorb(steps[object], e, asks) {
			steps[object] = append(steps[object], newStep(e, asks))
		}
		if e.Action == "restart" {
			steps[object] = joinRestart(steps[object])
		}
	}
	for _, object := range objects {
		lines = append(lines, cycles(steps[object])...)
	}
	return lines
}

// stopSignals returns the signal by which each container was stopped. The history has to tell, as the container may be gone.
func stopSignals(history []engine.Event) map[string]engine.Signal {
	own, latest := map[string]engine.Signal{}, map[string]engine.Signal{}
	for _, e := range history {
		switch signal := engine.Signal(e.Number("signal")); {
		case e.Action == "kill" && signal != engine.Sigkill:
			latest[e.ID] = signal
		case e.Action == "stop":
			own[e.ID] = latest[e.ID]
		}
	}
	return own
}

// noise is what changes nothing, and every exec: a health check's looks like any other, and a command line may hold secrets.
func noise(e engine.Event) bool {
	return strings.HasPrefix(e.Action, "exec_") ||
		slices.Contains([]string{"attach", "detach", "resize", "top", "archive-path", "copy", "export", "save", "mount", "unmount"}, e.Action)
}

func newStep(e engine.Event, asksToStop bool) step {
	s := step{first: e.Time, last: e.Time, subject: subject(e), stopping: asksToStop}
	s.what = cmp.Or(map[string]string{
		"create": created, "start": started, "kill": signalled, "stop": stopped, "die": exited, "oom": starved,
		"restart": "restarted", "destroy": "removed", "delete": "removed", "pause": "paused", "unpause": "unpaused",
		"rename": "renamed", "update": "updated", "extract-to-dir": "had files copied in", "commit": "committed",
		"import": "imported", "load": "loaded", "pull": "pulled", "push": "pushed", "tag": "tagged", "untag": "untagged", "prune": "pruned",
	}[e.Action], strings.TrimPrefix(e.Action, "health_status: "))
	if e.Action == "rename" {
		s.note("was " + strings.TrimPrefix(e.Attributes["oldName"], "/"))
	}
	s.note(detail(e)...)
	return s
}

func detail(e engine.Event) []string {
	switch e.Action {
	case "die":
		return []string{fmt.Sprintf("exit %d", e.Number("exitCode"))}
	case "kill":
		return []string{fmt.Sprintf("signal %d", e.Number("signal"))}
	case "oom":
		return []string{"OOM"}
	}
	return nil
}

func subject(e engine.Event) string {
	name := cmp.Or(e.Attributes["name"], e.ID)
	if e.Action == "pull" || e.Action == "push" {
		name = e.ID // With its tag.
	}
	if len(strings.TrimPrefix(name, "sha256:")) == 64 && name == e.ID {
		name = engine.ShortID(name)
	}
	if e.Type == "container" && name != "" {
		return name
	}
	return strings.TrimSpace(e.Type + " " + name)
}

// absorb makes an event part of an object's last step, if it belongs there. Engines differ in the order of stop, oom and die.
func absorb(steps []step, e engine.Event, asksToStop bool) bool {
	if len(steps) == 0 {
		return false
	}
	s := &steps[len(steps)-1]
	since := e.Time.Sub(s.last)
	prompt, stopping := since < moment, s.stopping && since < engine.LongestStop
	switch {
	case e.Action == "start" && s.what == created && prompt:
		s.what = "created and started"
	case e.Action == "kill" && asksToStop && s.what == signalled && stopping:
	case e.Action == "die" && s.what == signalled && (stopping || prompt):
		s.what, s.stopping = killed, false
	case e.Action == "die" && s.what == stopped && stopping:
		s.stopping = false
	case e.Action == "die" && s.what == starved && prompt:
		s.what = exited
	case e.Action == "oom" && s.is(exited, starved) && prompt:
	case e.Action == "stop" && s.is(signalled, killed):
		s.what = stopped
	default:
		return false
	}
	s.last = e.Time
	s.note(detail(e)...)
	return true
}

// dropCheckOfStop leaves out a health check that failed because the container was being stopped.
func dropCheckOfStop(steps []step) []step {
	if n := len(steps); n > 1 && steps[n-1].what == "unhealthy" && steps[n-2].what == signalled && steps[n-2].stopping && steps[n-1].last.Sub(steps[n-2].last) < engine.LongestStop {
		return steps[:n-1]
	}
	return steps
}

// joinRestart makes one step of the stop and the start that a restart event comes after.
func joinRestart(steps []step) []step {
	for _, part := range []string{started, stopped} {
		if n := len(steps); n > 1 && steps[n-2].what == part {
			steps[n-2].what, steps[n-2].last, steps[n-2].stopping = steps[n-1].what, steps[n-1].last, false
			steps = steps[:n-1]
		}
	}
	return steps
}

// cycles folds steps that repeat, as in a crash loop or a health check that flaps.
func cycles(steps []step) (lines []line) {
	same := func(a, b step) bool { return a.what == b.what && a.subject == b.subject }
	for len(steps) > 0 {
		size, count := 1, 1
		for n := 1; n <= longestCycle && count == 1; n++ {
			for (count+1)*n <= len(steps) && slices.EqualFunc(steps[:n], steps[count*n:(count+1)*n], same) {
				size, count = n, count+1
			}
		}
		for i := size; i < size*count; i++ {
			steps[i%size].note(steps[i].details...)
		}
		lines = append(lines, line{subject: steps[0].subject, steps: steps[:size], count: count, first: steps[0].first, last: steps[size*count-1].last})
		steps = steps[size*count:]
	}
	return lines
}
