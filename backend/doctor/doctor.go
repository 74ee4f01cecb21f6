// Package doctor checks the config, the hosts and the connected assistants, and says how to fix what is wrong.
package doctor

import (
	"cmp"
	"context"
	"os"
	"strings"

	"mcpops/backend/assistant"
	"mcpops/backend/audit"
	"mcpops/backend/config"
	"mcpops/backend/hosts"
	"mcpops/backend/install"
	"mcpops/backend/plain"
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
	return append(checks, checkAssistants(source)...)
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

func checkAssistants(source *hosts.Source) []Check {
	const unbound = ", so the rules above do not bind it"
	var checks []Check
	for _, s := range assistant.Statuses() {
		switch {
		case s.Problem != "":
			checks = append(checks, Check{Failure, s.Client, s.Problem, s.Fix})
		case s.ConfigFile != "" && s.ConfigFile != source.Path:
			checks = append(checks, Check{Warning, s.Client, "connected with " + s.ConfigFile + unbound, "give host and doctor --config " + plain.ShellWord(s.ConfigFile)})
		case s.Connected && s.ConfigFile == "" && source.ConfigFile != "" && source.Path != config.DefaultPath(source.State):
			checks = append(checks, Check{Warning, s.Client, "connected with the default config" + unbound, "run host and doctor without --config"})
		case s.Connected:
			checks = append(checks, Check{OK, s.Client, "connected in " + s.Path, ""})
		}
	}
	if len(checks) == 0 {
		return []Check{{Warning, "assistants", "none is connected", "docker mcpops connect CLIENT, where CLIENT is one of " + strings.Join(assistant.Names(), ", ")}}
	}
	return checks
}
