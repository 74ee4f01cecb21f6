package redact

import (
	"maps"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Env masks KEY=VALUE pairs. The value of a secret name goes whole.
func (m *Masker) Env(env []string) []string {
	if m == nil {
		return env
	}
	out := slices.Clone(env)
	for i, pair := range env {
		if name, value, ok := strings.Cut(pair, "="); ok && !listsAccounts(name) {
			out[i] = m.Text(name) + "=" + m.named(classify(name), value)
		} else {
			out[i] = m.Text(pair)
		}
	}
	return out
}

// listsAccounts reports whether a variable's value is read together with its name.
func listsAccounts(name string) bool { return namesAccounts(name) && classify(name) == public }

// named masks a value that is known to be the whole of what its name names.
func (m *Masker) named(k kind, value string) string {
	if harmless(k, value) {
		return m.Text(value)
	}
	return Mask
}

// Args masks a command line.
func (m *Masker) Args(argv []string) []string {
	if m == nil {
		return argv
	}
	out := slices.Clone(argv)
	var cmd commandLine
	for i, arg := range argv {
		out[i] = m.arg(&cmd, arg)
	}
	return out
}

func (m *Masker) arg(cmd *commandLine, arg string) string {
	if k, from := cmd.next(arg); !harmless(k, arg[from:]) {
		return m.Text(arg[:from]) + Mask
	}
	return m.Text(arg)
}

// commandLine follows the arguments of a command.
type commandLine struct {
	programs []string // every argument that may name one, since wrappers come first
	prev     string
}

// next returns the kind of secret that arg holds, and from where to its end.
func (c *commandLine) next(arg string) (k kind, from int) {
	prev := c.prev
	c.prev = arg
	afterColon := func(i int) (kind, int) {
		if n := strings.IndexAny(arg[i:], ":;"); n >= 0 {
			return password, i + n + 1
		}
		return public, 0
	}
	if strings.HasPrefix(prev, "-") && all(prev, isWord) {
		switch use, k := c.use(prev), classify(prev); {
		case use == userPair, prev == "-u" && sambaUser(arg) > 0: // Cmd does not name the entrypoint.
			return afterColon(0)
		case strings.HasPrefix(arg, "--") || len(arg) == 2 && arg[0] == '-':
		case use == either:
			return password, 0
		case k != public:
			return k, 0
		}
	}
	if flag, n, ok := splitFlag(arg); ok {
		if use := c.use(flag); use == userPair {
			return afterColon(n)
		} else if use != noSecret {
			return password, n
		}
	}
	// In a script, NAME=value ends at a space.
	script := prev == "CMD-SHELL" || strings.HasPrefix(prev, "-") && strings.HasSuffix(prev, "c") && len(prev) <= 5
	if name, _, ok := strings.Cut(arg, "="); ok && all(name, isWord) && !script {
		return classify(name), len(name) + 1
	}
	if program := path.Base(arg); len(c.programs) < 32 && isLetter(program[0]) {
		c.programs = append(c.programs, program)
	}
	return public, 0
}

func (c *commandLine) use(flag string) flagUse {
	for _, program := range c.programs {
		if letter, use := secretFlag(program); use != noSecret && letter == flagLetter(flag) {
			return use
		}
	}
	return noSecret
}

// Secrets returns the secret values in a container's configuration, for With.
func Secrets(env, argv []string, labels map[string]string) []string {
	c := collector{lines: Lines{masker: New()}, found: map[string]bool{}}
	var names []string
	pair := func(name, value string) {
		k := classify(name)
		c.collect(k, value)
		if listsAccounts(name) {
			c.collect(public, name+"="+value)
		}
		if k == public && all(value, isLower) && namesThing(name) {
			names = append(names, value)
		}
	}
	for _, e := range env {
		name, value, _ := strings.Cut(e, "=")
		pair(name, value)
	}
	for name, value := range labels {
		pair(name, value)
	}
	var cmd commandLine
	for _, arg := range argv {
		k, from := cmd.next(arg)
		c.collect(k, arg[from:])
	}
	// A password that is also the user's or the project's name is an ordinary
	// word here, and masking that name would give it away.
	for _, name := range names {
		delete(c.found, name)
	}
	return slices.Sorted(maps.Keys(c.found))
}

func namesThing(name string) bool {
	return listed(" user username db database project service ", name[strings.LastIndexAny(name, "_.")+1:])
}

type collector struct {
	lines Lines
	found map[string]bool
}

// collect takes value if its name makes it a secret, and any secrets inside it.
func (c *collector) collect(k kind, value string) {
	// A plain word under a doubtful name is a setting: AUTH=ldap.
	if !harmless(k, value) && (k != doubtful || len(value) >= 10 || !all(value, isLower)) {
		c.add(value)
		if from, ok := skipScheme(value, 0); ok {
			c.add(value[from:])
		}
	}
	var st state
	for line := range strings.SplitSeq(value, "\n") {
		c.lines.find(line, &st)
		for _, s := range c.lines.spans {
			secret := line[s.start:s.end]
			c.add(secret)
			// The program prints what the URL or the JSON stood for.
			if decoded, err := url.PathUnescape(secret); err == nil {
				c.add(decoded)
			}
			if decoded, err := strconv.Unquote(`"` + secret + `"`); err == nil {
				c.add(decoded)
			}
		}
	}
}

func (c *collector) add(secret string) {
	c.found[secret] = true
	if n := len(secret); n > 2 && isQuote(secret[0]) && secret[n-1] == secret[0] {
		c.found[secret[1:n-1]] = true // --env-file keeps quotes that programs strip
	}
}
