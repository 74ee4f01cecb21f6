package fpm

import (
	"context"
	_ "embed"
	"path"
	"slices"
	"strconv"
	"strings"
)

var (
	//go:embed master.sh
	masterScript string
	//go:embed config.sh
	configScript string
	//go:embed listen.sh
	listenScript string
)

// config is a master's configuration as it is on disk, which is what a reload would load.
type config struct {
	version string
	pools   []poolConfig
	// problem says why the pools are not known: as a rule, that FPM rejects the configuration.
	problem string
	// unwritable is the pid file, if the master could not write it.
	unwritable string
}

type poolConfig struct {
	name, listen, manager, user string
	maxChildren                 int
}

func (s site) config(ctx context.Context, m master) (config, error) {
	if m.config == "" {
		return config{problem: "the master's title is too short to name its configuration file"}, nil
	}
	args := append([]string{strconv.Itoa(m.pid), m.config}, startOptions(s.Command)...)
	// Any process can take a master's title, so its program must get no more rights than it has.
	text, err := s.run(ctx, m.user(), masterScript+configScript, args...)
	c := parseConfig(text)
	c.problem = s.brief(c.problem, 1000)
	return c, err
}

// rootPool returns a pool that would run as root under a master that is not known to allow it.
// FPM's test passes such a pool, and the master then exits.
func (c config) rootPool(m master, command []string) (string, bool) {
	options := startOptions(command)
	if m.uid != "0" || slices.Contains(options, "-R") || slices.Contains(options, "--allow-to-run-as-root") {
		return "", false
	}
	for _, workers := range m.workers {
		if slices.ContainsFunc(workers, func(w process) bool { return w.uid == "0" }) {
			return "", false
		}
	}
	for _, pool := range c.pools {
		if pool.user == "root" || pool.user == "0" {
			return pool.name, true
		}
	}
	return "", false
}

// startOptions returns the options of a container's php-fpm command that bear on the
// configuration. The master's own copy of them is lost under its title.
func startOptions(command []string) []string {
	start := slices.IndexFunc(command, func(word string) bool { return strings.HasPrefix(path.Base(word), "php-fpm") })
	if start < 0 {
		return nil
	}
	var options []string
	for i := start + 1; i < len(command); i++ {
		switch command[i] {
		case "-n", "--no-php-ini", "-R", "--allow-to-run-as-root":
			options = append(options, command[i])
		case "-p", "--prefix", "-c", "--php-ini":
			options = append(options, command[i:min(i+2, len(command))]...)
			i++
		}
	}
	return options
}

func parseConfig(text string) config {
	var c config
	var messages []string
	passed := false
	pool := &poolConfig{}
	for line := range strings.SplitSeq(text, "\n") {
		switch kind, rest, _ := strings.Cut(line, " "); kind {
		case "PHP":
			c.version, _, _ = strings.Cut(rest, " ")
		case "section":
			if name := strings.Trim(rest, "[]"); name != "global" && name != "General" {
				c.pools = append(c.pools, poolConfig{name: name})
				pool = &c.pools[len(c.pools)-1]
			}
		case "setting":
			pool.set(rest)
		case "message":
			if rest != "" && !strings.HasSuffix(rest, "FPM initialization failed") {
				messages = append(messages, strings.TrimPrefix(rest, "ERROR: "))
			}
		case "unwritable":
			c.unwritable = rest
		case "passed":
			passed = true
		}
	}
	if !passed {
		if len(messages) == 0 {
			messages = []string{"php-fpm -t failed with no message"}
		}
		c.pools, c.problem = nil, "the configuration fails its test: "+strings.Join(messages, "; ")
	}
	return c
}

func (p *poolConfig) set(setting string) {
	switch name, value, _ := strings.Cut(setting, " = "); name {
	case "listen":
		p.listen = value
	case "user":
		p.user = value
	case "pm":
		p.manager = value
	case "pm.max_children":
		p.maxChildren, _ = strconv.Atoi(value)
	}
}
