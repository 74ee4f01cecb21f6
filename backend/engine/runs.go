package engine

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// LongestStop is how long after a signal an exit is still put down to it.
const LongestStop = 2 * time.Minute

// Signal is one of Linux's, whatever system we run on.
type Signal int

// The signals that ask any program to end.
const (
	sigint  Signal = 2
	sigquit Signal = 3
	Sigkill Signal = 9
	sigterm Signal = 15
)

// parseSignal reads a container's stop signal: a number, or a name such as SIGWINCH or RTMIN+3. It returns 0 for none.
func parseSignal(text string) Signal {
	const names = "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT " +
		"CHLD CONT STOP TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS"
	name := strings.TrimPrefix(strings.ToUpper(text), "SIG")
	for prefix, base := range map[string]int{"RTMIN": 34, "RTMAX": 64} {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			offset, _ := strconv.Atoi(rest) // The name alone has none.
			return Signal(base + offset)
		}
	}
	if number, err := strconv.Atoi(name); err == nil {
		return Signal(number)
	}
	return Signal(slices.Index(strings.Fields(names), name) + 1)
}

// AsksToStop reports whether the event is a request that a container end, given that container's own
// stop signal. Other signals ask for a reload or the like, and an exit that follows one is a failure.
func (e Event) AsksToStop(own Signal) bool {
	return e.Action == "stop" ||
		e.Action == "kill" && slices.Contains([]Signal{sigint, sigquit, Sigkill, sigterm, own}, Signal(e.Number("signal")))
}

// Run is what a container's events tell of one of its runs. A time is zero if no event gives it.
type Run struct {
	Started, Ended time.Time
	ExitCode       int
	// Asked is when it was last asked to stop, and Starved when one of its processes was last killed for memory.
	Asked, Starved time.Time
}

// Crashed reports whether the run ended with no request to stop.
func (r Run) Crashed() bool { return !r.Ended.IsZero() && r.Asked.IsZero() }

// Runs are a container's, oldest first.
type Runs []Run

// RunActions are the actions of the events that [Runs] are made from.
func RunActions() []string { return []string{"start", "kill", "stop", "oom", "die"} }

// RunsOf returns the runs of a container that a history tells of.
func RunsOf(c *Container, history []Event) (runs Runs) {
	for _, e := range history {
		if e.ID == c.ID {
			runs.Add(e, c.StopSignal)
		}
	}
	return runs
}

// Add takes in the next event of a container with that stop signal. Engines differ in whether stop and oom come before die.
func (runs *Runs) Add(e Event, stopSignal Signal) {
	if !slices.Contains(RunActions(), e.Action) {
		return
	}
	if len(*runs) == 0 || e.Action == "start" || e.Action == "die" && !runs.Last().Ended.IsZero() {
		*runs = append(*runs, Run{})
	}
	switch run := &(*runs)[len(*runs)-1]; {
	case e.Action == "start":
		run.Started = e.Time
	case e.Action == "oom":
		run.Starved = e.Time
	case e.Action == "die":
		run.Ended, run.ExitCode = e.Time, e.Number("exitCode")
		if e.Time.Sub(run.Asked) > LongestStop {
			run.Asked = time.Time{}
		}
	case e.AsksToStop(stopSignal):
		run.Asked = e.Time
	}
}

// Last returns the latest run, or the zero Run.
func (runs Runs) Last() Run {
	if len(runs) == 0 {
		return Run{}
	}
	return runs[len(runs)-1]
}

// Ends returns the times at which runs ended, for [State.LogStart].
func (runs Runs) Ends() (ends []time.Time) {
	for _, run := range runs {
		if !run.Ended.IsZero() {
			ends = append(ends, run.Ended)
		}
	}
	return ends
}
