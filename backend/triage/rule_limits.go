package triage

import (
	"fmt"
	"slices"
	"time"

	"github.com/docker/go-units"

	"mcpops/backend/engine"
)

// near is the share of a limit, in percent, from which it is a finding.
const near = 90

// killedForMemory reports whether the container's own end was the OOM killer's work.
func (f *Facts) killedForMemory() bool {
	crashes := f.crashes()
	return f.failing() && (f.State.OOMKilled || len(crashes) > 0 && crashes[len(crashes)-1].oom)
}

func outOfMemory(f *Facts) *Finding {
	limit, next := "it has no limit, so the host itself ran out", "find what uses the host's memory: docker_stats"
	if f.Limits.Memory > 0 {
		limit, next = "its limit is "+units.BytesSize(float64(f.Limits.Memory)), "raise the limit (docker update --memory), or find what grows"
	}
	if f.killedForMemory() {
		return &Finding{Severity: Failure, Summary: "killed for memory (OOM): " + limit, Lines: f.lastWords(), Next: next}
	}
	for _, e := range slices.Backward(f.Events) {
		if e.Action == "oom" && f.is("running") && f.Now.Sub(e.Time) < time.Hour {
			return &Finding{Severity: Warning, Summary: fmt.Sprintf("a process in it was killed for memory (OOM) %s ago: %s", brief(f.Now.Sub(e.Time)), limit), Next: next}
		}
	}
	return nil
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
