package doctor

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"mcpops/backend/engine"
	"mcpops/backend/hosts"
	"mcpops/backend/policy"
)

// Retire is the last resort for a host that fails. The failure itself says how to mend it.
func Retire(set *hosts.Set, h *hosts.Host) string {
	return "if it is no longer in use: " + set.Command(h.Name, "--access", "off")
}

// Probe asks a host's engine what it is, on the user's behalf.
func Probe(ctx context.Context, pool *engine.Pool, h *hosts.Host) (engine.Info, error) {
	if h.Problem != nil {
		return engine.Info{}, h.Problem
	}
	e, err := pool.Get(h.Endpoint)
	if err != nil {
		return engine.Info{}, err
	}
	return e.Info(ctx)
}

// visit is what dialling a host showed. It is empty for a host that is off.
type visit struct {
	host *hosts.Host
	info engine.Info
	err  error
	// unmatched are the protect patterns that match no container, as a misspelt one would not.
	unmatched []policy.Pattern
}

func checkHosts(ctx context.Context, set *hosts.Set) []Check {
	var pool engine.Pool
	defer pool.Close()
	visits := make([]visit, len(set.All))
	var group sync.WaitGroup
	for i, h := range set.All {
		group.Go(func() { visits[i] = visitHost(ctx, &pool, h) })
	}
	group.Wait()

	var checks []Check
	for _, v := range visits {
		checks = append(checks, v.checks(set)...)
	}
	return append(checks, checkTwins(visits)...)
}

func visitHost(ctx context.Context, pool *engine.Pool, h *hosts.Host) visit {
	v := visit{host: h}
	if h.Access == policy.Off {
		return v
	}
	if v.info, v.err = Probe(ctx, pool, h); v.err == nil && len(h.Protect) > 0 {
		v.unmatched, v.err = unmatchedPatterns(ctx, pool, h)
	}
	return v
}

func unmatchedPatterns(ctx context.Context, pool *engine.Pool, h *hosts.Host) ([]policy.Pattern, error) {
	e, err := pool.Get(h.Endpoint)
	if err != nil {
		return nil, err
	}
	list, err := e.List(ctx, engine.Filter{})
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(h.Protect), func(pattern policy.Pattern) bool {
		return slices.ContainsFunc(list, func(c engine.Summary) bool { return hosts.Protects(pattern, c.ID, c.Name, c.Labels) })
	}), nil
}

func (v visit) checks(set *hosts.Set) []Check {
	h := v.host
	var checks []Check
	add := func(status Status, detail, fix string) {
		checks = append(checks, Check{status, "host " + h.Name, detail, fix})
	}
	switch {
	case h.Access == policy.Off:
		add(OK, "off, so not dialled", "")
	case v.err != nil:
		add(Failure, v.err.Error(), Retire(set, h))
	default:
		add(OK, fmt.Sprintf("%s access; Docker %s, %d of %d containers running", h.Access, v.info.Version, v.info.Running, v.info.Containers), "")
	}
	for _, pattern := range v.unmatched {
		add(Warning, fmt.Sprintf("protect %q matches no container at present", pattern), "compare it with docker ps -a")
	}
	if h.Lapsed != "" {
		level, _ := set.Config.Hosts[h.Name].Level()
		add(Warning, "its grant was for "+h.Lapsed+" and has lapsed",
			"to give it for the new endpoint: "+set.Command(h.Name, "--access", max(level, h.Access).String()))
	}
	return checks
}

// checkTwins finds one engine behind different endpoints, which no address gives away.
func checkTwins(visits []visit) []Check {
	var checks []Check
	byEngine := map[string][]*hosts.Host{}
	for _, v := range visits {
		byEngine[v.info.Identity] = append(byEngine[v.info.Identity], v.host)
	}
	delete(byEngine, "")
	for _, identity := range slices.Sorted(maps.Keys(byEngine)) {
		twins := byEngine[identity]
		if slices.ContainsFunc(twins, func(h *hosts.Host) bool { return !sameRules(h, twins[0]) }) {
			checks = append(checks, Check{
				Warning, "hosts", strings.Join(hosts.Names(twins), ", ") + " reach the same engine under different rules",
				"give them the same rules, or set all but one to --access off",
			})
		}
	}
	return checks
}

func sameRules(a, b *hosts.Host) bool {
	protected := func(h *hosts.Host) []policy.Pattern { return slices.Sorted(slices.Values(h.Protect)) }
	return a.Access == b.Access && a.Confirm == b.Confirm && slices.Equal(protected(a), protected(b))
}
