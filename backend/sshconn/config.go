package sshconn

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// config is the user's SSH configuration for one host.
type config struct {
	endpoint endpoint
	home     home
	ssh      string              // the system ssh, or empty
	options  map[string][]string // as ssh -G prints them
	opaque   bool                // ssh is a wrapper that does not answer -G
	jump     *config             // the hop before this one
}

// maxJumps stops a config whose jump hosts form a loop.
const maxJumps = 8

// resolve reads the config for e and its jump hosts. It runs for every new link,
// so that edits need no restart. A via other than "" replaces e's ProxyJump.
func (s *scope) resolve(ctx context.Context, e endpoint, via string, depth int) (*config, error) {
	c := &config{endpoint: e, home: findHome()}
	if ssh, err := exec.LookPath("ssh"); err == nil {
		c.ssh = ssh
		out, err := s.output(ctx, slices.Concat([]string{ssh, "-G", "-T"}, c.home.configArgs(), e.args()))
		if err != nil {
			return nil, err
		}
		c.options = parseOptions(out)
		c.opaque = c.get("hostname") == ""
	}
	if c.get("hostname") == "" {
		c.options = defaultOptions(e, c.home)
	}
	if via = cmp.Or(via, c.expand(c.get("proxyjump"))); via == "" {
		return c, nil
	}
	if depth == maxJumps {
		return nil, fmt.Errorf("more than %d jump hosts: look for a ProxyJump loop in the SSH config", maxJumps)
	}
	i := strings.LastIndexByte(via, ',')
	hop, _, err := parseURL("ssh://" + strings.TrimPrefix(via[i+1:], "ssh://"))
	if err != nil {
		return nil, fmt.Errorf("ProxyJump: %w", err)
	}
	c.jump, err = s.resolve(ctx, hop, via[:max(i, 0)], depth+1)
	return c, err
}

// output runs ssh -G. Status 255 is ssh's own verdict on the config; any other
// failure comes from a wrapper, and gives no output.
func (s *scope) output(ctx context.Context, argv []string) (string, error) {
	cmd := command(argv)
	var stdout bytes.Buffer
	var stderr tail
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	kill, err := startGuarded(cmd)
	if err != nil {
		return "", err
	}
	kill = s.own(kill)
	defer kill()
	defer context.AfterFunc(ctx, kill)()
	_ = cmd.Wait()
	switch cmd.ProcessState.ExitCode() {
	case 0:
		return stdout.String(), nil
	case 255:
		return "", errors.New("ssh config: " + brief(stderr.String()))
	}
	return "", ctx.Err()
}

func parseOptions(out string) map[string][]string {
	options := map[string][]string{}
	for line := range strings.Lines(out) {
		if key, value, ok := strings.Cut(strings.TrimSpace(line), " "); ok {
			options[key] = append(options[key], value)
		}
	}
	return options
}

// defaultOptions stands in for ssh -G on a machine without ssh.
func defaultOptions(e endpoint, h home) map[string][]string {
	return map[string][]string{
		"hostname":             {strings.ToLower(e.host)},
		"user":                 {cmp.Or(e.user, h.user)},
		"port":                 {cmp.Or(e.port, "22")},
		"identityfile":         {"~/.ssh/id_ed25519", "~/.ssh/id_ecdsa", "~/.ssh/id_rsa"},
		"userknownhostsfile":   {"~/.ssh/known_hosts ~/.ssh/known_hosts2"},
		"globalknownhostsfile": {filepath.Join(systemDir, "ssh_known_hosts")},
	}
}

// get returns an option's value, or "" if it is unset or "none".
func (c *config) get(key string) string {
	if values := c.options[key]; len(values) > 0 && values[0] != "none" {
		return values[0]
	}
	return ""
}

func (c *config) enabled(key string) bool { return c.get(key) == "yes" || c.get(key) == "true" }

// expand replaces the % tokens of ssh_config(5).
func (c *config) expand(s string) string {
	if !strings.Contains(s, "%") {
		return s
	}
	local, _ := os.Hostname()
	short, _, _ := strings.Cut(local, ".")
	return strings.NewReplacer(
		"%%", "%", "%h", c.get("hostname"), "%p", c.get("port"), "%r", c.get("user"),
		"%n", c.endpoint.host, "%k", cmp.Or(c.get("hostkeyalias"), c.endpoint.host),
		"%d", c.home.account, "%u", c.home.user, "%i", strconv.Itoa(os.Getuid()), "%l", local, "%L", short,
	).Replace(s)
}

// path expands the tokens, ${VARIABLES} and ~ in a file name.
func (c *config) path(p string) string {
	if p = c.expand(p); strings.Contains(p, "${") {
		p = os.ExpandEnv(p)
	}
	return c.home.path(p)
}

// files returns the values of an option that can be given several times.
func (c *config) files(key string) []string {
	var files []string
	for _, p := range c.options[key] {
		if p != "none" {
			files = append(files, c.path(p))
		}
	}
	return files
}

// fileList returns the files of a known-hosts option. ssh -G joins them with
// spaces and no quotes, so a word that cannot start a path continues the last.
func (c *config) fileList(key string) []string {
	var files []string
	for word := range strings.FieldsSeq(c.get(key)) {
		if len(files) == 0 || filepath.IsAbs(c.path(word)) {
			files = append(files, word)
		} else {
			files[len(files)-1] += " " + word
		}
	}
	for i, file := range files {
		files[i] = c.path(file)
	}
	return files
}

// env returns what SendEnv and SetEnv ask for.
func (c *config) env() []envVar {
	var env []envVar
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		if slices.ContainsFunc(c.options["sendenv"], func(p string) bool { return wildcard(p, name) }) {
			env = append(env, envVar{name, value})
		}
	}
	for _, entry := range c.options["setenv"] {
		name, value, _ := strings.Cut(entry, "=")
		env = append(env, envVar{name, value})
	}
	return env
}

// allowed keeps those of ours that an algorithm option lists, in our order,
// which puts AES-GCM first: it is several times faster in Go than ssh's choice.
func (c *config) allowed(key string, ours []string) []string {
	if c.get(key) == "" {
		return ours
	}
	theirs := strings.Split(c.get(key), ",")
	return slices.DeleteFunc(ours, func(name string) bool { return !slices.Contains(theirs, name) })
}

// wildcard matches an OpenSSH pattern, in which only * and ? are special.
func wildcard(pattern, s string) bool {
	pattern = strings.ReplaceAll(strings.ReplaceAll(pattern, `\`, `\\`), "[", `\[`)
	ok, _ := path.Match(pattern, s)
	return ok
}
