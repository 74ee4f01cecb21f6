package triage

import (
	"fmt"
	"time"

	"github.com/docker/go-units"

	"mcpops/backend/engine"
)

// near is the share of a limit, in percent, from which it is a finding.
const near = 90

// killedForMemory reports whether the container's own end was the OOM killer's work.
func (f *Facts) killedForMemory() bool {
	// The engine also sets its flag when a child was killed, and the program ended for a reason of its own.
	last := engine.Run{ExitCode: f.State.ExitCode}
	if crashes := f.crashes(); len(crashes) > 0 && (f.looping() || f.endedByItself()) {
		last = crashes.Last()
	}
	return f.failing() && last.ExitCode == 137 && (!last.Starved.IsZero() || f.State.OOMKilled)
}

func (f *Facts) memoryLimit() string {
	if f.Limits.Memory == 0 {
		return "it has no limit of its own"
	}
	return "its limit is " + units.BytesSize(float64(f.Limits.Memory))
}

func outOfMemory(f *Facts) *Finding {
	finding := &Finding{Severity: Warning, Next: "raise the limit (docker update --memory), or find what grows"}
	if f.Limits.Memory == 0 {
		finding.Next = "find what uses the host's memory: docker_stats"
	}
	var last time.Time
	for _, run := range f.Runs {
		last = later(last, run.Starved)
	}
	const child = "a process in it was killed for memory (OOM) "
	switch {
	case f.killedForMemory():
		finding.Severity, finding.Summary, finding.Lines = Failure, "killed for memory (OOM)", f.lastWords()
	case f.is("running") && f.Now.Sub(last) < recent:
		finding.Summary = child + brief(f.Now.Sub(last)) + " ago"
	case f.State.OOMKilled && !f.stoppedOnPurpose():
		finding.Summary = child + "during its latest run"
	case f.is("running") && f.Remembered.After(f.State.StartedAt) && f.Now.Sub(f.Remembered) < recent:
		return &Finding{Unknown: "OOM kills of its child processes: the engine's events go back only " + brief(f.Now.Sub(f.Remembered))}
	default:
		return nil
	}
	if finding.Summary += ": " + f.memoryLimit(); f.failing() {
		finding.Severity = Failure
	}
	return finding
}

func nearMemoryLimit(f *Facts) *Finding {
	return nearLimit(f, f.Limits.Memory, func(s *engine.Stats) uint64 { return s.MemoryHeld }, units.BytesSize,
		"memory", "raise the limit before the kernel kills it, or find what grows")
}

func nearProcessLimit(f *Facts) *Finding {
	return nearLimit(f, f.Limits.PIDs, func(s *engine.Stats) uint64 { return s.PIDs }, func(n float64) string { return fmt.Sprint(n) },
		"process (pids)", "at the limit every fork and new thread fails: raise --pids-limit, or look for leaked processes")
}

func nearLimit(f *Facts, limit int64, used func(*engine.Stats) uint64, format func(float64) string, name, next string) *Finding {
	if f.Usage == nil || limit <= 0 || used(f.Usage)*100 < uint64(limit)*near {
		return nil
	}
	n := float64(used(f.Usage))
	return &Finding{
		Severity: Warning, Next: next,
		Summary: fmt.Sprintf("near its %s limit: %s of %s (%.0f%%)", name, format(n), format(float64(limit)), 100*n/float64(limit)),
	}
}
