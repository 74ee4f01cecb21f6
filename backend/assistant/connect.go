package assistant

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
)

// Options say how an assistant is to start serve.
type Options struct {
	// Project chooses the file of the project in the working directory over the user's.
	Project bool
	// Command is the absolute path of our binary.
	Command string
	// DockerConfigDir holds the contexts and our settings.
	DockerConfigDir string
	// Flags are the flags of serve to change, by name. A switch is "true" or
	// "false". Those not named stay as they are.
	Flags map[string]string
	// Context or Host is the one endpoint that Docker's global flags named, if any.
	Context, Host string
}

// Result says what Connect or Disconnect did.
type Result struct {
	Path    string
	Changed bool
	// Command is what the assistant now runs, with its arguments.
	Command []string
	// Added names the variables that were written.
	Added []string
	// Notes are sentences for the user.
	Notes []string
}

// Connect adds our entry to the client's configuration, or brings it up to date.
// Flags, variables and settings that the entry already has are kept.
func (c Client) Connect(opts Options) (Result, error) {
	return c.edit(opts.Project, func(doc document, result *Result) error {
		return c.writeEntry(doc, opts, result)
	})
}

// Disconnect takes our entry out of the client's configuration.
func (c Client) Disconnect(project bool) (Result, error) {
	return c.edit(project, func(doc document, _ *Result) error { return doc.remove() })
}

// Snippet returns a configuration with only our entry. It reads and writes no file.
func (c Client) Snippet(opts Options) (string, error) {
	doc, err := c.parse(nil)
	if err != nil {
		return "", err
	}
	if err := c.writeEntry(doc, opts, &Result{}); err != nil {
		return "", err
	}
	return string(doc.bytes()), nil
}

func (c Client) edit(project bool, change func(document, *Result) error) (Result, error) {
	path, err := c.Path(project)
	if err != nil {
		return Result{}, err
	}
	result := Result{Path: path}
	if err := c.editFile(&result, change); err != nil {
		return Result{}, fmt.Errorf("%s: %w\nThe file is unchanged. Correct it and try again, or edit it by hand", path, err)
	}
	return result, nil
}

func (c Client) editFile(result *Result, change func(document, *Result) error) error {
	doc, data, err := c.load(result.Path)
	if err != nil {
		return err
	}
	before := doc.bytes()
	if err := change(doc, result); err != nil {
		return err
	}
	after := doc.bytes()
	if result.Changed = !bytes.Equal(before, after); !result.Changed {
		return nil
	}
	return replaceFile(result.Path, data, after)
}

func (c Client) load(path string) (document, []byte, error) {
	data, err := readFile(path)
	if err != nil {
		return nil, nil, err
	}
	doc, err := c.parse(data)
	return doc, data, err
}

// flags returns the changes to the flags of serve. The binary is started
// without docker, so an endpoint that was named to docker becomes --hosts.
func (o Options) flags() map[string]string {
	flags := map[string]string{}
	maps.Copy(flags, o.Flags)
	if file, ok := flags["config"]; ok {
		flags["config"] = configPath(file)
	}
	switch {
	case o.Context != "":
		flags["hosts"] = o.Context
	case o.Host != "":
		flags["hosts"] = "default"
	}
	return flags
}

// writeEntry sets only what differs, so that the rest keeps its layout and comments.
func (c Client) writeEntry(doc document, opts Options, result *Result) error {
	old, err := doc.entry()
	if err != nil {
		return err
	}
	var flags []string
	if old == nil {
		old = &entry{}
	} else if flags, err = serveFlags(old); err != nil {
		return fmt.Errorf("%w; to replace it, first run: %s", err, commandFor("disconnect", c.Name, opts.Project))
	}
	args := append([]string{"serve"}, mergeFlags(flags, opts.flags())...)
	result.Command = append([]string{opts.Command}, args...)
	if old.switchedOff() {
		result.Notes = append(result.Notes, "The entry is switched off in "+c.Title+", and stays so.")
	}

	set := func(differs bool, value any, path ...string) {
		if differs && err == nil {
			err = doc.set(value, path...)
		}
	}
	set(c.typed && old.Type == "", "stdio", "type")
	set(old.Command != opts.Command, opts.Command, "command")
	set(!slices.Equal(old.Args, args), args, "args")
	set(c.passing == byName && !slices.Contains(old.EnvVars, any(agentVariable)), append(old.EnvVars, agentVariable), "env_vars")
	env := c.newVariables(old, opts, result)
	result.Added = slices.Sorted(maps.Keys(env))
	set(old.Env == nil && len(env) > 0, env, "env")
	for _, name := range result.Added {
		set(old.Env != nil, env[name], "env", name)
	}
	return err
}

// newVariables returns those to write. One that the entry has is kept: it may
// be the user's own choice, such as a stricter hosts file.
func (c Client) newVariables(old *entry, opts Options, result *Result) map[string]string {
	env, notes := c.environment(opts.DockerConfigDir)
	if opts.Host != "" {
		env["DOCKER_HOST"] = opts.Host
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		switch value, has := old.Env[name]; {
		case value == env[name]:
			delete(env, name)
		case has && (name != "DOCKER_HOST" || opts.Host == ""):
			delete(env, name)
			notes = append(notes, "The entry keeps its own "+name+", which differs from the one here.")
		}
	}
	result.Notes = append(result.Notes, notes...)
	return env
}

// commandFor returns what the user types to connect or disconnect a client.
func commandFor(verb, client string, project bool) string {
	command := "docker mcpops " + verb + " " + client
	if project {
		command += " --project"
	}
	return command
}
