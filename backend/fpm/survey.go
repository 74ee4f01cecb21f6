// Package fpm reads the state of PHP-FPM in a container, and reloads it. It goes by /proc and not
// by the status page, which is usually off and does not answer when the pool is full.
package fpm

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mcpops/backend/containers"
	"mcpops/backend/engine"
	"mcpops/backend/output"
	"mcpops/backend/php"
	"mcpops/backend/plain"
	"mcpops/backend/redact"
)

//go:embed survey.sh
var surveyScript string

// process is a master or a worker. Its pids are the container's own.
type process struct {
	pid, parent int
	uid, gid    string
	title       string
	// rss and private are in kB.
	rss, private int
	// sockets are those that a master has open, if the survey ran as its user.
	sockets string
}

// user is who can signal the process and read its files in /proc. Root cannot, without CAP_SYS_PTRACE.
func (p process) user() string { return p.uid + ":" + p.gid }

type master struct {
	process
	config string
	// workers are by pool.
	workers map[string][]process
}

type survey struct {
	masters []master
	sockets []socket
}

// site is a container in which our scripts may run.
type site struct {
	engine *engine.Engine
	*engine.Container
	masker *redact.Masker
}

// brief clips what a program said. Masking comes first, as a cut could hide a secret from it.
func (s site) brief(said string, most int) string {
	return output.Head(s.masker.Text(plain.Text(said)), most)
}

func running(c *engine.Container) error {
	if c.State.Status != "running" {
		return fmt.Errorf("%s is %s, so no PHP-FPM answers in it; docker_get_logs may say why", c.Name, containers.State(c.State))
	}
	return nil
}

// run runs a script as that user, or as the container's own.
func (s site) run(ctx context.Context, user, script string, args ...string) (string, error) {
	out, err := s.engine.Output(ctx, s.ID, engine.ExecSpec{
		Command: append([]string{"sh", "-c", script, "sh"}, args...), User: user, WorkingDir: "/",
	})
	if err == nil && out.ExitCode != 0 {
		err = fmt.Errorf("a script in %s, which needs sh and grep, ended with code %d: %s",
			s.Name, out.ExitCode, s.brief(strings.TrimSpace(cmp.Or(out.Stderr, out.Stdout)), 300))
	}
	return out.Stdout, err
}

func (s site) survey(ctx context.Context, user string, args ...string) (survey, error) {
	text, err := s.run(ctx, user, surveyScript, args...)
	return parseSurvey(text), err
}

// find is a survey that must have a master.
func (s site) find(ctx context.Context, args ...string) (survey, error) {
	found, err := s.survey(ctx, "", args...)
	if err == nil && len(found.masters) == 0 {
		err = fmt.Errorf("no PHP-FPM master is running in %s; list_projects_container shows the PHP containers", s.Name)
	}
	return found, err
}

func parseSurvey(text string) survey {
	var s survey
	var all []*process
	p := &process{}
	text, unix, _ := strings.Cut(text, "\nUnix:\n")
	for line := range strings.Lines(unix) {
		if row, ok := parseUnix(line); ok {
			s.sockets = append(s.sockets, row)
		}
	}
	for line := range strings.SplitSeq(text, "\n") {
		key, rest, _ := strings.Cut(line, ":")
		first, after, _ := strings.Cut(strings.ReplaceAll(strings.TrimSpace(rest), "\t", " "), " ")
		n, _ := strconv.Atoi(first)
		switch key {
		case "Process":
			p = &process{pid: n, title: after}
			all = append(all, p)
		case "PPid":
			p.parent = n
		case "Uid":
			p.uid = first
		case "Gid":
			p.gid = first
		case "VmRSS":
			p.rss = n
		case "RssAnon":
			p.private = n
		case "socket":
			p.sockets += first
		default:
			if row, ok := parseTCP(line); ok {
				s.sockets = append(s.sockets, row)
			}
		}
	}
	s.masters = families(slices.DeleteFunc(all, func(p *process) bool { return p.gid == "" }))
	return s
}

// families gives each master its workers.
func families(all []*process) []master {
	var masters []master
	for _, p := range all {
		config, ok := php.MasterConfig(p.title)
		// A worker has its master's title for a moment after the fork.
		if !ok || slices.ContainsFunc(all, func(parent *process) bool { return parent.pid == p.parent }) {
			continue
		}
		m := master{process: *p, config: config, workers: map[string][]process{}}
		for _, child := range all {
			if pool, ok := php.WorkerPool(child.title); ok && child.parent == p.pid {
				m.workers[pool] = append(m.workers[pool], *child)
			}
		}
		masters = append(masters, m)
	}
	slices.SortFunc(masters, func(a, b master) int { return a.pid - b.pid })
	return masters
}
