package servers

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"mcpops/backend/assistant"
	"mcpops/backend/config"
	"mcpops/backend/hosts"
	"mcpops/backend/redact"
	"mcpops/backend/sandbox"
)

// ImportOptions say what to import, and to where.
type ImportOptions struct {
	// From is an assistant's name or a file. With Project, an assistant's file is that of the working directory.
	From    string `json:"from"`
	Project bool   `json:"project"`
	// Host is the default host if empty.
	Host string `json:"host"`
}

// Imported is what became of one entry: it is now the server Name, or was left for a Reason.
type Imported struct {
	Entry  string `json:"entry"`
	Name   string `json:"name,omitempty"`
	Reason string `json:"reason,omitempty"`
}

// Import adds the entries of an assistant's config that can be hosted as they are. It does not change that file.
func (m Manager) Import(o ImportOptions) ([]Imported, error) {
	path, err := importPath(o)
	if err != nil {
		return nil, err
	}
	entries, err := assistant.Others(path)
	if err != nil {
		return nil, err
	}
	if len(entries) == 0 {
		return nil, fmt.Errorf("%s lists no MCP servers", path)
	}
	set, err := m.Source.Load()
	if err != nil {
		return nil, err
	}
	host, err := hosts.Find(set.All, cmp.Or(o.Host, set.Default))
	if err != nil && o.Host != "" {
		return nil, err
	}
	results := make([]Imported, len(entries))
	for i, entry := range entries {
		name := serverName(entry.Name)
		c, err := convert(entry, host != nil && host.Endpoint.Local())
		if err == nil {
			if c.URL == nil {
				c.Host = &o.Host
			}
			err = m.Add(name, c)
		}
		results[i] = Imported{Entry: entry.Name, Name: name}
		if err != nil {
			results[i] = Imported{Entry: entry.Name, Reason: redact.New().Text(err.Error())}
		}
	}
	return results, nil
}

func importPath(o ImportOptions) (string, error) {
	client, err := assistant.Lookup(o.From)
	if err == nil {
		return client.Path(o.Project)
	}
	if _, missing := os.Stat(o.From); missing != nil {
		return "", fmt.Errorf("%w, or a file that exists", err)
	}
	return o.From, nil
}

func serverName(entry string) string {
	words := strings.FieldsFunc(strings.ToLower(entry), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	if config.CheckServerName(entry) == nil || len(words) == 0 {
		return entry
	}
	name := strings.Join(words, "-")
	if name[0] < 'a' {
		name = "mcp-" + name
	}
	return strings.TrimRight(name[:min(len(name), config.MaxServerName)], "-")
}

// convert refuses an entry that would not work the same when hosted. Local says whether the host is this machine.
func convert(e assistant.Other, local bool) (c Change, err error) {
	words := append([]string{e.Command}, e.Args...)
	if program(words[0]) == "cmd" && len(words) > 2 && strings.EqualFold(words[1], "/c") {
		words = words[2:]
	}
	switch name := program(words[0]); {
	case e.Name == assistant.EntryName, strings.Contains(strings.ReplaceAll(name, "-", ""), assistant.EntryName),
		name == "docker" && len(words) > 1 && words[1] == assistant.EntryName:
		err = errors.New("it is MCP Ops itself")
	case e.Problem != "":
		err = errors.New(e.Problem)
	case e.Tools != nil && len(e.Tools) == 0:
		err = errors.New("it allows no tools")
	case slices.ContainsFunc(append(words, e.URL), func(word string) bool { return strings.Contains(word, "${") }):
		err = errors.New("its arguments or URL use a variable that only the assistant fills in")
	case e.URL != "":
		c, err = fromURL(e)
	case name == "npx":
		c, err = fromNPX(words[1:], e.Env)
	case name == "docker":
		c, err = fromDocker(words[1:], e.Env, local)
	case name == "":
		err = errors.New("it has no command or URL")
	default:
		err = fmt.Errorf("it runs %.40s, not npx or docker run: add it with --image and an image that has that program", strings.Fields(name + " ?")[0])
	}
	c.Description, c.Disabled, c.Tools = &e.Description, &e.Disabled, e.Tools
	return c, err
}

// program returns a command's bare name. The file may come from another system.
func program(command string) string {
	name := strings.ToLower(command[strings.LastIndexAny(command, `/\`)+1:])
	return strings.TrimSuffix(strings.TrimSuffix(name, ".exe"), ".cmd")
}

func fromURL(e assistant.Other) (c Change, err error) {
	c.URL = &e.URL
	switch kind := strings.ToLower(e.Transport); {
	case kind == config.SSE:
		c.Transport = new(config.SSE)
	case strings.HasSuffix(kind, config.HTTP):
		c.Transport = new(config.HTTP)
	case kind != "":
		return c, fmt.Errorf("its transport %.40q is not http or sse", kind)
	}
	c.Headers, err = pairsOf(e.Headers)
	return c, err
}

func fromNPX(args []string, env map[string]string) (c Change, err error) {
	args = sandbox.SkipNPXOptions(args)
	switch {
	case len(args) == 0 || strings.HasPrefix(args[0], "-"):
		return c, errors.New("it gives npx more than a package and its arguments")
	case args[0] == "mcp-remote" || strings.HasPrefix(args[0], "mcp-remote@"):
		return c, errors.New("mcp-remote logs in through a browser: add the address with --url and --header")
	case strings.Contains(args[0], ":") || strings.Contains(args[0], "/") && args[0][0] != '@':
		return c, errors.New("its package does not come from an npm registry")
	}
	if c.Env, err = pairsOf(env); err != nil {
		return c, err
	}
	for i, arg := range args[1:] {
		if err := needsThisMachine(arg); err != nil {
			return c, fmt.Errorf("argument %d %w", i+1, err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if err := needsThisMachine(env[name]); err != nil {
			return c, fmt.Errorf("%s %w", name, err)
		}
	}
	c.Command = args
	return c, nil
}

// needsThisMachine finds what a process could reach, and a container cannot.
func needsThisMachine(value string) error {
	if is, _ := regexp.MatchString(`(?i)^(--?[\w-]+=)?(\.\.?$|~$|(\.\.?|~|[a-z]:)?[/\\]([\w .@-]|$)|(file|sqlite):)`, value); is {
		return errors.New("is a path on this machine, which a container does not see: add the server with -v to share it")
	}
	if is, _ := regexp.MatchString(`(?i)(^|[/@=])(localhost|127\.0\.0\.1|\[::1\])([:/]|$)`, value); is {
		return errors.New("names localhost, which in a container is the container itself: add the server with an address that it can reach")
	}
	return nil
}

// pairsOf returns NAME=VALUE, with the assistants' ways of naming a variable turned into ours.
func pairsOf(values map[string]string) (pairs []string, err error) {
	variable := regexp.MustCompile(`\$\{[^}]*\}|^(Bearer )?\$[A-Z_][A-Z0-9_]*$`)
	plain := regexp.MustCompile(`^(Bearer )?\$\{?(?:env:)?(\w+)\}?$`)
	editors := []string{"workspaceFolder", "workspaceFolderBasename", "workspaceRoot", "userHome", "pathSeparator", "cwd"}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		pairs = append(pairs, name+"="+variable.ReplaceAllStringFunc(values[name], func(text string) string {
			parts := plain.FindStringSubmatch(text)
			if parts == nil || slices.Contains(editors, parts[2]) {
				err = fmt.Errorf("%s uses a variable that only the assistant fills in: add the server with the value itself", name)
				return ""
			}
			return parts[1] + "${env:" + parts[2] + "}"
		}))
	}
	return pairs, err
}
