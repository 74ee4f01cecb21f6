// Package monitor knows how hosts and hosted servers are doing, without making its caller wait for any of them.
package monitor

import (
	"context"
	"time"

	"mcpops/backend/doctor"
	"mcpops/backend/engine"
	"mcpops/backend/hosts"
	"mcpops/backend/sandbox"
	"mcpops/backend/servers"
)

// Checking is the state of a server whose host has not answered yet.
const Checking = "checking"

// How long an answer holds. Frequent failed logins could get the user's address banned.
const (
	localLife  = 400 * time.Millisecond
	remoteLife = 3 * time.Second
	downLife   = 30 * time.Second
)

// Monitor is safe for concurrent use.
type Monitor struct {
	ctx     context.Context
	manager servers.Manager
	pool    engine.Pool
	hosts   cache[engine.Endpoint, Health]
	servers cache[placement, servers.View]
}

type placement struct {
	server   string
	endpoint engine.Endpoint
}

// Health is what an engine said, or why it said nothing.
type Health struct {
	engine.Info
	Err error
}

// New dials nothing. What is under way ends with ctx.
func New(ctx context.Context, manager servers.Manager) *Monitor {
	return &Monitor{ctx: ctx, manager: manager}
}

// Close ends every connection.
func (m *Monitor) Close() { m.pool.Close() }

// Host returns a host's last known health.
func (m *Monitor) Host(h *hosts.Host) (_ Health, known bool) {
	if h.Problem != nil {
		return Health{Err: h.Problem}, true
	}
	return m.hosts.get(h.Endpoint, func() (Health, time.Duration) {
		info, err := doctor.Probe(m.ctx, &m.pool, h)
		return Health{info, err}, life(h.Endpoint, err == nil)
	})
}

// Test asks a host now, on a new connection.
func (m *Monitor) Test(ctx context.Context, h *hosts.Host) Health {
	var fresh engine.Pool
	defer fresh.Close()
	info, err := doctor.Probe(ctx, &fresh, h)
	if ctx.Err() == nil && h.Problem == nil {
		m.hosts.put(h.Endpoint, Health{info, err}, life(h.Endpoint, err == nil))
	}
	return Health{info, err}
}

// Server returns a server's present definition, with its last known state.
func (m *Monitor) Server(name string) (servers.View, error) {
	view, key, err := m.locate(name)
	if err != nil {
		return view, err
	}
	last, known := m.servers.get(key, func() (servers.View, time.Duration) { return m.fetch(m.ctx, key) })
	switch {
	case view.URL != "":
		view.State, view.Status = sandbox.External, sandbox.External
	case known:
		view.State, view.Status, view.Containers, view.Problem = last.State, last.Status, last.Containers, last.Problem
	default:
		view.State, view.Status = Checking, Checking
	}
	return view, nil
}

// Refresh learns a server's state now, for a caller who has just changed it.
func (m *Monitor) Refresh(ctx context.Context, name string) {
	if _, key, err := m.locate(name); err == nil {
		if view, life := m.fetch(ctx, key); ctx.Err() == nil {
			m.servers.put(key, view, life)
		}
	}
}

func (m *Monitor) locate(name string) (servers.View, placement, error) {
	key := placement{server: name}
	set, err := m.manager.Source.Load()
	if err != nil {
		return servers.View{}, key, err
	}
	view, err := m.manager.Get(name)
	if h, missing := hosts.Find(set.All, view.Host); missing == nil {
		key.endpoint = h.Endpoint
	}
	return view, key, err
}

func (m *Monitor) fetch(ctx context.Context, key placement) (servers.View, time.Duration) {
	views, err := m.manager.List(ctx, key.server)
	if err != nil {
		return servers.View{State: sandbox.Unknown, Status: sandbox.Unknown, Problem: err.Error()}, localLife
	}
	return views[0], life(key.endpoint, views[0].State != sandbox.Unknown)
}

func life(endpoint engine.Endpoint, answered bool) time.Duration {
	switch {
	case endpoint.Local():
		return localLife
	case answered:
		return remoteLife
	default:
		return downLife
	}
}
