// Package triage says what is wrong with containers, and why. It gathers facts by reading
// alone, and rules turn those into findings.
package triage

import (
	"slices"
	"time"

	"mcpops/backend/engine"
	"mcpops/backend/logs"
	"mcpops/backend/plain"
	"mcpops/backend/redact"
)

// A run shorter than briefest proves nothing, and crashes further apart than slowest are no loop.
const briefest, slowest = 3 * time.Second, 30 * time.Minute

// Facts are all that the rules know of a container.
type Facts struct {
	*engine.Container
	// Now is by the engine's clock.
	Now time.Time
	// Runs are the container's, as far as the engine remembers.
	Runs engine.Runs
	// Log is a digest of the recent log.
	Log []*logs.Group
	// LogRead is set if the log was read without an error, and LogTail to the count of its last lines if there were more.
	LogRead bool
	LogTail int
	// Remembered is the time of the engine's oldest event. It is set if the container runs and has a memory limit.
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

// stoppedOnPurpose also holds without events: the engine leaves a container that is to be
// restarted down only when it was told to.
func (f *Facts) stoppedOnPurpose() bool {
	restarts := f.RestartPolicy == "always" || f.RestartPolicy == "unless-stopped"
	return f.is("exited") && f.State.Error == "" && (restarts || !f.Runs.Last().Asked.IsZero())
}

// crashes returns those in the engine's memory, oldest first.
func (f *Facts) crashes() engine.Runs {
	return slices.DeleteFunc(slices.Clone(f.Runs), func(run engine.Run) bool { return !run.Crashed() })
}

// endedByItself reports whether the engine saw the last run end with no request to stop.
func (f *Facts) endedByItself() bool {
	last := f.Runs.Last()
	return last.Crashed() && !last.Ended.Before(f.State.StartedAt)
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
	for _, run := range crashes[max(0, len(crashes)-min(latest, f.State.Restarts-1)):] {
		if !run.Started.IsZero() {
			longest = max(longest, run.Ended.Sub(run.Started))
		}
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

func (f *Facts) failedLongAgo() bool {
	return !f.State.Live() && f.Now.Sub(later(f.State.FinishedAt, f.Created)) > longAgo
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// mask hides secrets in the facts that do not come from the log.
func (f *Facts) mask(m *redact.Masker) {
	f.State.Error, f.HealthCommand = m.Text(f.State.Error), m.Args(f.HealthCommand)
	if h := f.State.Health; h != nil {
		for i := range h.Checks {
			h.Checks[i].Output = m.Text(plain.Text(h.Checks[i].Output))
		}
	}
}
