package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"mcpops/backend/config"
	"mcpops/backend/engine"
	"mcpops/backend/hosts"
	"mcpops/backend/policy"
)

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

func joinByHost(failed map[string]error) (err error) {
	for _, host := range slices.Sorted(maps.Keys(failed)) {
		err = errors.Join(err, failed[host])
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
	at, err := r.reach(ctx, host)
	if err = cmp.Or(err, r.owner.identify()); err != nil {
		return nil, err
	}
	listed, err := at.List(ctx, engine.Filter{Labels: []string{ownerLabel + "=" + r.owner.id}})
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
