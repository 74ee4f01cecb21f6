package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/client"
)

// A CPU figure needs two samples, and the engine takes a second for each. One from an
// earlier call saves that second, if it is neither too near nor too old to mean "now".
const minSampleAge, maxSampleAge = 500 * time.Millisecond, 15 * time.Second

// ErrNotRunning is the answer for the stats of a container that has no process.
var ErrNotRunning = errors.New("not running")

// Stats are the figures of `docker stats`.
type Stats struct {
	// CPUPercent counts one core as 100.
	CPUPercent          float64
	Memory, MemoryLimit uint64
	// MemoryHeld leaves out all the file cache, not only what is idle: it is what the kernel cannot take back.
	MemoryHeld                            uint64
	NetIn, NetOut, BlockRead, BlockWrites uint64
	PIDs                                  uint64
}

// Stats measures a running container.
func (r *Reader) Stats(ctx context.Context, id string) (Stats, error) {
	if earlier, ok := r.samples.get(id); ok {
		select {
		case <-time.After(minSampleAge - time.Since(earlier.at)):
		case <-ctx.Done():
			return Stats{}, ctx.Err()
		}
		s, err := r.sample(ctx, id, true)
		// A counter that went back belongs to a container that has restarted.
		if err != nil || s.CPUStats.CPUUsage.TotalUsage >= earlier.cpu.CPUUsage.TotalUsage && s.CPUStats.SystemUsage > earlier.cpu.SystemUsage {
			return newStats(s, earlier.cpu), err
		}
	}
	s, err := r.sample(ctx, id, false)
	return newStats(s, s.PreCPUStats), err
}

// Usage is [Reader.Stats] without the CPU, which is what takes a second sample.
func (r *Reader) Usage(ctx context.Context, id string) (Stats, error) {
	s, err := r.sample(ctx, id, true)
	return newStats(s, s.CPUStats), err
}

func (r *Reader) sample(ctx context.Context, id string, oneShot bool) (container.StatsResponse, error) {
	s, err := read(ctx, r, func(api *client.Client) (s container.StatsResponse, err error) {
		var response container.StatsResponseReader
		if oneShot {
			response, err = api.ContainerStatsOneShot(ctx, id)
		} else {
			response, err = api.ContainerStats(ctx, id, false)
		}
		if err != nil {
			return s, err
		}
		defer response.Body.Close()
		// Reading to the end lets the connection be used again.
		data, err := io.ReadAll(response.Body)
		if err != nil || len(data) == 0 {
			return s, err
		}
		return s, json.Unmarshal(data, &s)
	})
	if IsNotFound(err) || err == nil && s.Read.IsZero() {
		return s, ErrNotRunning
	}
	if err == nil {
		r.samples.put(id, s.CPUStats)
	}
	return s, err
}

func newStats(s container.StatsResponse, before container.CPUStats) Stats {
	stats := Stats{Memory: cmp.Or(s.MemoryStats.Usage, s.MemoryStats.PrivateWorkingSet), MemoryLimit: s.MemoryStats.Limit, PIDs: s.PidsStats.Current}
	// Cache that the kernel can drop does not count. Cgroup v1 has other keys for it.
	prefix := ""
	if _, v1 := s.MemoryStats.Stats["total_inactive_file"]; v1 {
		prefix = "total_"
	}
	if idle := s.MemoryStats.Stats[prefix+"inactive_file"]; idle < stats.Memory {
		stats.Memory -= idle
	}
	stats.MemoryHeld = stats.Memory - min(stats.Memory, s.MemoryStats.Stats[prefix+"active_file"])
	now := s.CPUStats
	if now.CPUUsage.TotalUsage > before.CPUUsage.TotalUsage && now.SystemUsage > before.SystemUsage {
		cores := cmp.Or(float64(now.OnlineCPUs), float64(len(now.CPUUsage.PercpuUsage)))
		stats.CPUPercent = 100 * cores * float64(now.CPUUsage.TotalUsage-before.CPUUsage.TotalUsage) / float64(now.SystemUsage-before.SystemUsage)
	}
	for _, network := range s.Networks {
		stats.NetIn += network.RxBytes
		stats.NetOut += network.TxBytes
	}
	for _, entry := range s.BlkioStats.IoServiceBytesRecursive {
		switch strings.ToLower(entry.Op) {
		case "read":
			stats.BlockRead += entry.Value
		case "write":
			stats.BlockWrites += entry.Value
		}
	}
	return stats
}

// samples holds the last CPU sample of each container, while it is recent.
type samples struct {
	mu    sync.Mutex
	byID  map[string]cpuSample
	swept time.Time
}

type cpuSample struct {
	at  time.Time
	cpu container.CPUStats
}

func (s cpuSample) stale() bool { return time.Since(s.at) > maxSampleAge }

func (s *samples) get(id string) (cpuSample, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.byID[id], !s.byID[id].stale()
}

func (s *samples) put(id string, cpu container.CPUStats) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byID == nil {
		s.byID = map[string]cpuSample{}
	}
	if time.Since(s.swept) > maxSampleAge {
		maps.DeleteFunc(s.byID, func(_ string, sample cpuSample) bool { return sample.stale() })
		s.swept = time.Now()
	}
	s.byID[id] = cpuSample{time.Now(), cpu}
}

func (s *samples) forget(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.byID, id)
}
