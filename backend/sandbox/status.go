package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"sync"

	"mcpops/backend/config"
	"mcpops/backend/engine"
	"mcpops/backend/hosts"
	"mcpops/backend/policy"
)

// The states of a server.
const (
	Running    = "running"
	Exited     = "exited"
	NotRunning = "not running"
	// External is the state of a server that has a URL and no container.
	External = "external"
	// Unknown is the state of a server whose host did not answer.
	Unknown = "unknown"
)

// Status is how a server is doing.
type Status struct {
	State string
	// Containers names those that are running.
	Containers []string
	// ExitCode is set for Exited, and Err for Unknown.
	ExitCode int
	Err      error
}

// String is "running", "exited (3)" and so on.
func (s Status) String() string {
	if s.State == Exited {
		return fmt.Sprintf("%s (%d)", s.State, s.ExitCode)
	}
	return s.State
}

// owned is one of our containers.
type owned struct {
	engine.Summary
	at place
}

func (c owned) server() string { return c.Labels[policy.HostedLabel] }
func (c owned) lasting() bool  { return c.Labels[settingsLabel] != "" }
func (c owned) relay() bool    { return c.Labels[relayLabel] != "" }

// findings are our containers on some hosts.
type findings struct {
	containers []owned
	// empty names the hosts that have none.
	empty  []string
	failed map[string]error
}

func (f findings) of(server string) []owned {
	return slices.DeleteFunc(slices.Clone(f.containers), func(c owned) bool { return c.server() != server })
}

func (f findings) err() (err error) {
	for _, host := range slices.Sorted(maps.Keys(f.failed)) {
		err = errors.Join(err, f.failed[host])
	}
	return err
}

// survey asks hosts all at once. A container is listed once, even if two of them are the same engine.
func (r *Runtime) survey(ctx context.Context, names []string) findings {
	lists, errs := make([][]owned, len(names)), make([]error, len(names))
	var group sync.WaitGroup
	for n, name := range names {
		group.Go(func() { lists[n], errs[n] = r.list(ctx, name) })
	}
	group.Wait()
	found := findings{failed: map[string]error{}}
	for n, name := range names {
		if errs[n] != nil {
			found.failed[name] = errs[n]
		} else if len(lists[n]) == 0 {
			found.empty = append(found.empty, name)
		}
		for _, c := range lists[n] {
			if !slices.ContainsFunc(found.containers, func(known owned) bool { return known.ID == c.ID }) {
				found.containers = append(found.containers, c)
			}
		}
	}
	return found
}

func (r *Runtime) list(ctx context.Context, host string) (list []owned, _ error) {
	at, err := r.place(host)
	if err = cmp.Or(err, r.owner.identify()); err != nil {
		return nil, err
	}
	var listed []engine.Summary
	if err = at.Reach(ctx); err == nil {
		listed, err = at.List(ctx, engine.Filter{Labels: []string{ownerLabel + "=" + r.owner.id}})
	}
	if err != nil {
		return nil, fmt.Errorf("host %s: %w", host, err)
	}
	for _, c := range listed {
		if r.owner.owns(c.Name, c.Labels) {
			list = append(list, owned{c, at})
		}
	}
	return list, nil
}

// HostOf returns the name of the host that a server runs on, or "" for an external one.
func HostOf(set *hosts.Set, s config.Server) string {
	if s.URL != "" {
		return ""
	}
	return cmp.Or(s.Host, set.Default)
}

// usedBy returns the hosts of some servers, of those that containers were started on.
func (r *Runtime) usedBy(set *hosts.Set, servers ...string) []string {
	return slices.DeleteFunc(r.owner.hosts(), func(host string) bool {
		return !slices.ContainsFunc(servers, func(server string) bool { return HostOf(set, set.Config.Servers[server]) == host })
	})
}

// usable returns the hosts that containers were started on, of those that may still be dialled.
func (r *Runtime) usable(set *hosts.Set) []string {
	served := hosts.Names(set.Served())
	return slices.DeleteFunc(r.owner.hosts(), func(host string) bool { return !slices.Contains(served, host) })
}

// Status gives the state of each named server. It dials only hosts that containers were started on.
func (r *Runtime) Status(ctx context.Context, names ...string) map[string]Status {
	states := map[string]Status{}
	set, err := r.source.Load()
	if err != nil {
		for _, name := range names {
			states[name] = Status{State: Unknown, Err: err}
		}
		return states
	}
	found := r.survey(ctx, r.usedBy(set, names...))
	for _, name := range names {
		if err := found.failed[HostOf(set, set.Config.Servers[name])]; err != nil {
			states[name] = Status{State: Unknown, Err: err}
		} else {
			states[name] = r.status(ctx, name, found.of(name))
		}
	}
	return states
}

func (r *Runtime) status(ctx context.Context, name string, containers []owned) Status {
	status := Status{State: NotRunning}
	recorded, _ := os.ReadFile(r.owner.exitFile(name))
	if code, err := strconv.Atoi(string(recorded)); err == nil {
		status = Status{State: Exited, ExitCode: code}
	}
	var running []string
	for _, c := range containers {
		if c.State == "running" && !c.relay() {
			running = append(running, c.Name)
		} else if c.State == "exited" && c.lasting() {
			if details, err := c.at.Inspect(ctx, c.ID); err == nil {
				status = Status{State: Exited, ExitCode: details.State.ExitCode}
			}
		}
	}
	if running != nil {
		return Status{State: Running, Containers: running}
	}
	return status
}

// Stop removes a server's containers, those of other connections too, and returns how many there were.
// It looks on every host that was used, since the server may have moved or been deleted.
func (r *Runtime) Stop(ctx context.Context, name string) (int, error) {
	set, err := r.source.Load()
	if err = cmp.Or(err, config.CheckServerName(name)); err != nil {
		return 0, err
	}
	names := append(r.usable(set), r.usedBy(set, name)...)
	slices.Sort(names)
	found := r.survey(ctx, slices.Compact(names))
	if _, defined := set.Config.Servers[name]; defined {
		// What is on any other host is the sweep's business.
		maps.DeleteFunc(found.failed, func(host string, _ error) bool { return host != HostOf(set, set.Config.Servers[name]) })
	}
	removed, err := discard(ctx, found.of(name))
	_ = os.Remove(r.owner.exitFile(name))
	return len(slices.DeleteFunc(removed, owned.relay)), errors.Join(found.err(), err)
}

// discard removes containers all at once, and returns those that are gone.
func discard(ctx context.Context, containers []owned) (removed []owned, _ error) {
	errs := make([]error, len(containers))
	var group sync.WaitGroup
	for n, c := range containers {
		group.Go(func() { errs[n] = c.at.Discard(ctx, c.ID) })
	}
	group.Wait()
	for n, c := range containers {
		if errs[n] == nil {
			removed = append(removed, c)
		}
	}
	return removed, errors.Join(errs...)
}
