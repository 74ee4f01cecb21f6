// Package doctor checks the config, the hosts and the connected assistants, and says how to fix what is wrong.
package doctor

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"mcpops/backend/assistant"
	"mcpops/backend/audit"
	"mcpops/backend/engine"
	"mcpops/backend/hosts"
	"mcpops/backend/install"
	"mcpops/backend/policy"
)

// Status is how a check came out.
type Status string

// The statuses. Only a failure keeps something from working.
const (
	OK      Status = "ok"
	Warning Status = "warn"
	Failure Status = "FAIL"
)

// Check is one finding.
type Check struct {
	Status          Status
	Subject, Detail string
	// Fix is empty when all is well, or when the detail already says what to do.
	Fix string
}

// Run makes every check. It dials the hosts that are not off, all at once.
func Run(ctx context.Context, source *hosts.Source) []Check {
	checks := []Check{checkPlugin(source.DockerDir), checkAudit(audit.In(source.State))}
	if set, err := source.Load(); err != nil {
		checks = append(checks, Check{Failure, "config", err.Error(), "correct the file; until then every call is refused"})
	} else {
		checks = append(checks, checkConfig(source.Path, set)...)
		checks = append(checks, checkHosts(ctx, set)...)
	}
	return append(checks, checkAssistants(source.Path)...)
}

func checkPlugin(dockerDir string) Check {
	path, installed, err := install.Command(dockerDir)
	if err != nil || !installed {
		return Check{Warning, "plugin", "not installed in " + install.Path(dockerDir), cmp.Or(path, "docker-mcpops") + " install"}
	}
	return Check{OK, "plugin", path, ""}
}

func checkAudit(log audit.Log) Check {
	if err := log.Check(); err != nil {
		return Check{Failure, "audit log", err.Error(), "make the file and its folder writable; until then every change is refused"}
	}
	return Check{OK, "audit log", log.Path(), ""}
}

func checkConfig(path string, set *hosts.Set) []Check {
	if _, err := os.Stat(path); err != nil {
		path = "none yet, so the defaults hold"
	}
	checks := []Check{{OK, "config", path, ""}}
	for _, warning := range set.Warnings {
		checks = append(checks, Check{Warning, "config", warning, ""})
	}
	if len(set.Served()) == 0 {
		checks = append(checks, Check{Failure, "hosts", "every host is off", set.Command("NAME", "--access", "read")})
	}
	return checks
}

func checkHosts(ctx context.Context, set *hosts.Set) []Check {
	var pool engine.Pool
	defer pool.Close()
	infos, failures := make([]engine.Info, len(set.All)), make([]error, len(set.All))
	idle := make([][]policy.Pattern, len(set.All))
	var group sync.WaitGroup
	for i, h := range set.All {
		if h.Access > policy.Off {
			group.Go(func() {
				if infos[i], failures[i] = Probe(ctx, &pool, h); failures[i] == nil {
					idle[i] = idlePatterns(ctx, &pool, h)
				}
			})
		}
	}
	group.Wait()

	var checks []Check
	for i, h := range set.All {
		subject := "host " + h.Name
		switch {
		case h.Access == policy.Off:
			checks = append(checks, Check{OK, subject, "off, so not dialled", ""})
		case failures[i] != nil:
			checks = append(checks, Check{Failure, subject, failures[i].Error(), Retire(set, h)})
		default:
			detail := fmt.Sprintf("%s access; Docker %s, %d of %d containers running", h.Access, infos[i].Version, infos[i].Running, infos[i].Containers)
			checks = append(checks, Check{OK, subject, detail, ""})
		}
		for _, pattern := range idle[i] {
			checks = append(checks, Check{Warning, subject, fmt.Sprintf("protect %q matches no container at present", pattern), "compare it with docker ps -a"})
		}
		if h.Lapsed != "" {
			level, _ := set.Config.Hosts[h.Name].Level()
			checks = append(checks, Check{
				Warning, subject, "its grant was for " + h.Lapsed + " and has lapsed",
				"to give it for the new endpoint: " + set.Command(h.Name, "--access", max(level, h.Access).String()),
			})
		}
	}
	return append(checks, checkTwins(set.All, infos)...)
}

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

// idlePatterns returns the protect patterns that match no container, as a misspelt one would not.
func idlePatterns(ctx context.Context, pool *engine.Pool, h *hosts.Host) []policy.Pattern {
	e, err := pool.Get(h.Endpoint)
	if err != nil || len(h.Protect) == 0 {
		return nil
	}
	list, err := e.List(ctx, engine.Filter{})
	return slices.DeleteFunc(slices.Clone(h.Protect), func(pattern policy.Pattern) bool {
		return err != nil || slices.ContainsFunc(list, func(c engine.Summary) bool { return hosts.Protects(pattern, c.ID, c.Name, c.Labels) })
	})
}

// checkTwins finds one engine behind different endpoints, which no address gives away.
func checkTwins(all []*hosts.Host, infos []engine.Info) []Check {
	rules := func(h *hosts.Host) string { return fmt.Sprint(h.Access, h.Protect, h.Confirm) }
	var checks []Check
	seen := map[string]bool{}
	for i, first := range all {
		identity := infos[i].Identity
		if identity == "" || seen[identity] {
			continue
		}
		seen[identity] = true
		var names []string
		differ := false
		for j, h := range all {
			if infos[j].Identity == identity {
				names, differ = append(names, h.Name), differ || rules(h) != rules(first)
			}
		}
		if differ {
			checks = append(checks, Check{
				Warning, "hosts", strings.Join(names, ", ") + " reach the same engine under different rules",
				"give them the same rules, or set all but one to --access off",
			})
		}
	}
	return checks
}

func checkAssistants(configFile string) []Check {
	var checks []Check
	for _, s := range assistant.Statuses() {
		if s.Problem != "" {
			checks = append(checks, Check{Failure, s.Client, s.Problem, s.Fix})
		} else if i := slices.Index(s.Args, "--config") + 1; i > 0 && i < len(s.Args) && s.Args[i] != configFile {
			checks = append(checks, Check{Warning, s.Client, "connected with its own config, so the rules above do not bind it", "give host and doctor --config " + s.Args[i]})
		} else if s.Connected {
			checks = append(checks, Check{OK, s.Client, "connected in " + s.Path, ""})
		}
	}
	if len(checks) == 0 {
		return []Check{{Warning, "assistants", "none is connected", "docker mcpops connect CLIENT, where CLIENT is one of " + strings.Join(assistant.Names(), ", ")}}
	}
	return checks
}
