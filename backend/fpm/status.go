package fpm

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"mcpops/backend/gate"
	"mcpops/backend/output"
)

type status struct {
	Container string `json:"container"`
	Verdict   string `json:"verdict"`
	// MemoryAtMaxMB is what FPM would use with all the workers that are allowed, at their present size.
	MemoryAtMaxMB float64        `json:"memoryAtMaxMB,omitempty"`
	MemoryLimitMB *float64       `json:"memoryLimitMB"`
	Masters       []masterStatus `json:"masters"`
}

type masterStatus struct {
	PID    int          `json:"pid"`
	PHP    string       `json:"php"`
	Config string       `json:"config"`
	Pools  []poolStatus `json:"pools"`
}

// poolStatus leaves out the counts that cannot be known, rather than giving zero.
type poolStatus struct {
	Pool        string `json:"pool"`
	Listen      string `json:"listen,omitempty"`
	Manager     string `json:"pm,omitempty"`
	Workers     int    `json:"workers"`
	Busy        *int   `json:"busy,omitempty"`
	Idle        *int   `json:"idle,omitempty"`
	MaxChildren int    `json:"maxChildren,omitempty"`
	Queued      *int   `json:"queued,omitempty"`
	// WorkerMB is the mean resident size, and PrivateMB the part without the program and OPcache, which all share.
	WorkerMB  float64 `json:"workerMB,omitempty"`
	PrivateMB float64 `json:"workerPrivateMB,omitempty"`
}

// Status reports on each pool of each master in a container.
func Status(ctx context.Context, t *gate.Target, ref string) (output.Result, error) {
	c, err := t.Container(ctx, ref)
	if err != nil {
		return output.Result{}, err
	}
	if err := running(c); err != nil {
		return output.Result{}, err
	}
	_, e, err := t.Enter(ctx, c)
	if err != nil {
		return output.Result{}, err
	}
	s := site{e, c, t.Masker()}
	found, err := s.find(ctx, "sockets")
	if err != nil {
		return output.Result{}, err
	}
	configs := make([]config, len(found.masters))
	for i, m := range found.masters {
		if configs[i], err = s.config(ctx, m); err != nil {
			return output.Result{}, err
		}
	}
	report := assess(found, configs, c.Limits.Memory)
	report.Container = c.Name
	return output.JSON(report)
}

func assess(found survey, configs []config, limit int64) status {
	var report status
	var findings []string
	for i, m := range found.masters {
		c := configs[i]
		if c.problem != "" {
			findings = append(findings, "The load is unknown, and so is whether a restart would work, as "+c.problem+".")
		}
		pools := m.pools(c, found)
		report.MemoryAtMaxMB += megabytes(m.rss)
		for _, p := range pools {
			report.MemoryAtMaxMB += p.PrivateMB * float64(max(p.MaxChildren, p.Workers))
			if finding := p.finding(); finding != "" && c.problem == "" {
				findings = append(findings, "Pool "+p.Pool+" "+finding+".")
			}
		}
		report.Masters = append(report.Masters, masterStatus{m.pid, c.version, m.config, pools})
	}
	report.MemoryAtMaxMB = math.Round(report.MemoryAtMaxMB)
	if limit > 0 {
		report.MemoryLimitMB = new(megabytes(int(limit >> 10)))
		if report.MemoryAtMaxMB > *report.MemoryLimitMB {
			findings = append(findings, fmt.Sprintf("With every allowed worker FPM would need about %.0f MB, over the limit of %.0f MB; lower pm.max_children or raise the limit.",
				report.MemoryAtMaxMB, *report.MemoryLimitMB))
		}
	}
	report.Verdict = cmp.Or(strings.Join(findings, " "), "Healthy: every pool can take more requests.")
	return report
}

// pools returns those that are configured, and then those that only run.
func (m master) pools(c config, found survey) []poolStatus {
	all := slices.Clone(c.pools)
	for _, name := range slices.Sorted(maps.Keys(m.workers)) {
		if !slices.ContainsFunc(c.pools, func(p poolConfig) bool { return p.name == name }) {
			all = append(all, poolConfig{name: name})
		}
	}
	pools := make([]poolStatus, len(all))
	for i, pool := range all {
		workers := m.workers[pool.name]
		p := poolStatus{Pool: pool.name, Listen: pool.listen, Manager: pool.manager, MaxChildren: pool.maxChildren, Workers: len(workers)}
		if l := found.load(pool.listen); l.listening {
			// Workers and sockets are read a moment apart.
			busy := min(l.accepted, p.Workers)
			p.Busy, p.Idle, p.Queued = &busy, new(p.Workers-busy), &l.queued
		}
		var rss, private int
		for _, w := range workers {
			rss, private = rss+w.rss, private+cmp.Or(w.private, w.rss)
		}
		p.WorkerMB, p.PrivateMB = megabytes(rss/max(p.Workers, 1)), megabytes(private/max(p.Workers, 1))
		pools[i] = p
	}
	return pools
}

// finding says what is wrong with a pool, if anything is.
func (p poolStatus) finding() string {
	const advice = "; find what makes requests slow, or raise pm.max_children if memory allows"
	switch {
	case p.Listen == "":
		return "runs but is not in the configuration on disk, so its load is unknown; it may have been removed without a reload"
	case p.Busy == nil:
		return "is not listening on " + p.Listen + "; the configuration may have changed without a reload"
	case p.Workers > p.MaxChildren:
		return fmt.Sprintf("has %d workers and %d queued, and the %d allowed on disk await a reload", p.Workers, *p.Queued, p.MaxChildren)
	case *p.Queued > 0 && p.Workers == p.MaxChildren && (*p.Idle == 0 || *p.Queued > *p.Idle):
		// A worker whose client has gone holds no connection, but the queue shows that it is not free.
		return fmt.Sprintf("is saturated: %d queued behind all %d workers%s", *p.Queued, p.Workers, advice)
	case *p.Queued > *p.Idle:
		return fmt.Sprintf("has %d queued with only %d of %d workers started; FPM is starting more, or pm.max_children was raised without a reload",
			*p.Queued, p.Workers, p.MaxChildren)
	case *p.Busy >= p.MaxChildren:
		return fmt.Sprintf("is full: all %d workers are busy, and the next request will wait%s", p.Workers, advice)
	}
	return ""
}

func megabytes(kB int) float64 { return math.Round(float64(kB)/1024*10) / 10 }
