package fpm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"mcpops/backend/gate"
	"mcpops/backend/output"
)

const (
	// patience is for a master that lets its requests finish, inside the minute that clients give a call.
	patience = 40 * time.Second
	// absence is how long a master may be without its title, as it is while it starts again.
	absence = 5 * time.Second
	pause   = 100 * time.Millisecond
)

// Reload has every master of a container load its configuration again, unless one would reject it.
func Reload(ctx context.Context, t *gate.Target, ref string) (output.Result, error) {
	c, err := t.Container(ctx, ref)
	if err != nil {
		return output.Result{}, err
	}
	if err := running(c); err != nil {
		return output.Result{}, err
	}
	e, err := t.Permit("reload PHP-FPM in", c)
	if err != nil {
		return output.Result{}, err
	}
	s := site{e, c, t.Masker()}
	found, err := s.find(ctx)
	if err != nil {
		return output.Result{}, err
	}
	for _, m := range found.masters {
		reason, err := s.obstacle(ctx, m)
		if err != nil {
			return output.Result{}, err
		}
		if reason != "" {
			return output.Result{}, fmt.Errorf("nothing in %s was reloaded, as %s", c.Name, reason)
		}
	}
	var done []string
	for _, m := range found.masters {
		t.Progress("reloading %s", m.config)
		back, err := s.reload(ctx, m)
		if err != nil {
			return output.Result{}, errors.New(strings.Join(append([]string{err.Error()}, done...), "\n"))
		}
		workers := 0
		for _, pool := range back.workers {
			workers += len(pool)
		}
		done = append(done, fmt.Sprintf("%s: reloaded PHP-FPM in %s; master %d (%s) is back, workers: %d", t.Host.Name, c.Name, back.pid, back.config, workers))
	}
	return output.Text(strings.Join(done, "\n")), nil
}

// reload signals a master, and returns it once it is back.
func (s site) reload(ctx context.Context, m master) (master, error) {
	before, err := s.survey(ctx, m.user())
	if err != nil {
		return m, err
	}
	i := slices.IndexFunc(before.masters, func(now master) bool { return now.pid == m.pid })
	if i < 0 {
		return m, fmt.Errorf("master %d in %s ended before it was signalled; try again", m.pid, s.Name)
	}
	m = before.masters[i]
	// The shell's own kill, as images lack the program. The engine's would reach only PID 1, and turn off the restart policy.
	if _, err := s.run(ctx, m.user(), `kill -USR2 "$1"`, strconv.Itoa(m.pid)); err != nil {
		return m, s.lost(ctx, err)
	}
	// A master has its title before it has its sockets, so it counts as back only when seen twice.
	sightings := 0
	for start, seen := time.Now(), time.Now(); time.Since(start) < patience; time.Sleep(pause) {
		now, err := s.survey(ctx, m.user())
		if err != nil {
			return m, s.lost(ctx, err)
		}
		next, ok := m.successor(before, now)
		switch {
		case ok && m.renewed(next):
			if sightings++; sightings > 1 {
				return next, nil
			}
		case ok:
			seen = time.Now()
		case time.Since(seen) > absence:
			return m, fmt.Errorf("master %d in %s was signalled and did not come back; FPM's error log or docker_get_logs says why", m.pid, s.Name)
		default:
			sightings = 0
		}
	}
	return m, fmt.Errorf("master %d in %s was signalled but has not reloaded after %s; it may be waiting for requests (process_control_timeout), so check with php_fpm_status",
		m.pid, s.Name, patience)
}

// lost explains a failure after the signal, which may be that the master took its container with it.
func (s site) lost(ctx context.Context, cause error) error {
	// The engine records the exit a moment after it kills our script.
	for range 10 {
		c, err := s.engine.Inspect(ctx, s.ID)
		if err != nil {
			break
		}
		if running(c) != nil || !c.State.StartedAt.Equal(s.State.StartedAt) {
			return fmt.Errorf("PHP-FPM passed its test but failed to start again, and %s stopped; docker_get_logs says why", s.Name)
		}
		time.Sleep(2 * pause)
	}
	return fmt.Errorf("the reload in %s is not confirmed: %w", s.Name, cause)
}

// successor finds a master in a later survey. One that runs as a daemon comes back with a new pid.
func (m master) successor(before, now survey) (master, bool) {
	for _, next := range now.masters {
		isNew := !slices.ContainsFunc(before.masters, func(old master) bool { return old.pid == next.pid })
		if next.pid == m.pid || isNew && next.config == m.config {
			return next, true
		}
	}
	return master{}, false
}

// renewed reports whether next has started afresh. Workers alone cannot tell, as an ondemand
// pool may have none, but each start makes a new socket pair for the master's signals.
func (m master) renewed(next master) bool {
	if m.sockets != "" {
		return next.sockets != "" && next.sockets != m.sockets
	}
	for name, workers := range next.workers {
		for _, w := range workers {
			if slices.ContainsFunc(m.workers[name], func(old process) bool { return old.pid == w.pid }) {
				return false
			}
		}
	}
	return len(next.workers) > 0
}
