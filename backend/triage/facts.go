// Package triage says what is wrong with containers, and why. It gathers facts by reading
// alone, and rules turn those into findings.
package triage

import (
	"slices"
	"strconv"
	"time"

	"mcpops/backend/engine"
	"mcpops/backend/logs"
)

// A run shorter than briefest proves nothing, and crashes further apart than slowest are no loop.
const briefest, slowest = 3 * time.Second, 30 * time.Minute

// Facts are all that the rules know of a container.
type Facts struct {
	*engine.Container
	// Now is by the engine's clock.
	Now time.Time
	// Events are the container's, as far as the engine remembers.
	Events []engine.Event
	// Log is a digest of the recent log.
	Log []*logs.Group
	// LogRead is set if the log was read without an error, and LogTail to the count of its last lines if there were more.
	LogRead bool
	LogTail int
	// Remembered is the time of the engine's oldest event.
	Remembered time.Time
	// Usage is nil unless the container runs and has a limit.
	Usage *engine.Stats
	// Neighbours are the host's containers, and Siblings those of its Compose project, whose logs
	// may be unread. Both include itself, so that all can share one list.
	Neighbours []engine.Summary
	Siblings   []*Facts
	// ImageArch and HostArch are set when a program would not execute.
	ImageArch, HostArch string
	// Gaps are what could not be read.
	Gaps []string
}

func (f *Facts) is(status string) bool { return f.State.Status == status }

func (f *Facts) uptime() time.Duration { return f.Now.Sub(f.State.StartedAt) }

// requestedStop reports whether the engine saw the last run being stopped or killed through its API.
func (f *Facts) requestedStop() bool {
	for _, e := range slices.Backward(f.Events) {
		switch {
		case e.Action == "start":
			return false
		case e.Action == "stop", endsRun(e) && f.State.FinishedAt.Sub(e.Time) < time.Minute:
			return true
		}
	}
	return false
}

// endsRun tells a signal that asks a program to end from one that asks it, say, to reload.
func endsRun(e engine.Event) bool {
	return e.Action == "kill" && slices.Contains([]string{"2", "3", "9", "15"}, e.Attributes["signal"])
}

// stoppedOnPurpose also holds without events: the engine leaves a container that is to be
// restarted down only when it was told to.
func (f *Facts) stoppedOnPurpose() bool {
	restarts := f.RestartPolicy == "always" || f.RestartPolicy == "unless-stopped"
	return f.is("exited") && f.State.Error == "" && (restarts || f.requestedStop())
}

// crash is the end of a run that nobody asked for.
type crash struct {
	at       time.Time
	ran      time.Duration
	exitCode int
	oom      bool
}

// crashes returns those in the engine's memory, oldest first.
func (f *Facts) crashes() []crash {
	var crashes []crash
	var started, asked time.Time
	var oom bool
	for _, e := range f.Events {
		last := len(crashes) - 1
		diedThisRun := last >= 0 && crashes[last].at.After(started)
		switch {
		case e.Action == "start":
			started, asked, oom = e.Time, time.Time{}, false
		case endsRun(e):
			asked = e.Time
		case e.Action == "stop" && diedThisRun:
			// An image can name any signal to be stopped by.
			crashes = crashes[:last]
		case e.Action == "oom" && diedThisRun:
			crashes[last].oom = true
		case e.Action == "oom":
			oom = true
		case e.Action == "die" && e.Time.Sub(asked) > time.Minute:
			c := crash{at: e.Time, oom: oom}
			c.exitCode, _ = strconv.Atoi(e.Attributes["exitCode"])
			if !started.IsZero() {
				c.ran = e.Time.Sub(started)
			}
			crashes = append(crashes, c)
		}
	}
	return crashes
}

// endedByItself reports whether the engine saw the last run end with no request to stop.
func (f *Facts) endedByItself() bool {
	crashes := f.crashes()
	return len(crashes) > 0 && !crashes[len(crashes)-1].at.Before(f.State.StartedAt) && !f.requestedStop()
}

// looping reports whether the container is in a crash loop, rather than past one.
func (f *Facts) looping() bool {
	if f.is("restarting") {
		return true
	}
	if !f.is("running") || f.State.Restarts < 2 {
		return false
	}
	// It is past it once it has lasted twice as long as its latest runs did. The run before the
	// first crash says nothing of the loop.
	const latest = 3
	var longest time.Duration
	crashes := f.crashes()
	for _, c := range crashes[max(0, len(crashes)-min(latest, f.State.Restarts-1)):] {
		longest = max(longest, c.ran)
	}
	if longest == 0 {
		longest = f.State.StartedAt.Sub(f.Created) / time.Duration(f.State.Restarts)
	}
	return longest < slowest && f.uptime() < max(briefest, 2*longest)
}

// failing reports whether the container is down, or about to be, against its owner's wish.
func (f *Facts) failing() bool {
	return f.looping() || !f.State.Live() && (f.State.Error != "" || f.State.ExitCode != 0 && !f.stoppedOnPurpose())
}

func (f *Facts) unhealthy() bool {
	return f.is("running") && f.State.Health != nil && f.State.Health.Status == "unhealthy"
}
