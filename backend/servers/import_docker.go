package servers

import (
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/docker/cli/opts"
	"github.com/spf13/pflag"

	"mcpops/backend/config"
	"mcpops/backend/policy"
)

// fromDocker takes the options of docker run that a hosted server has too, and refuses an entry with any other.
func fromDocker(args []string, env map[string]string, local bool) (Change, error) {
	if len(args) > 0 && args[0] == "container" {
		args = args[1:]
	}
	if len(args) == 0 || args[0] != "run" {
		return Change{}, errors.New("it is not a plain docker run")
	}
	flags := pflag.NewFlagSet("run", pflag.ContinueOnError)
	flags.SetInterspersed(false)
	flags.SetOutput(io.Discard)
	flags.BoolP("interactive", "i", false, "")
	flags.Bool("rm", false, "")
	flags.Bool("init", false, "")
	flags.String("name", "", "")
	flags.String("pull", "", "")
	c := Change{
		Entrypoint: flags.String("entrypoint", "", ""), Network: flags.String("network", "", ""), User: flags.StringP("user", "u", "", ""),
		Memory: flags.StringP("memory", "m", "", ""), CPUs: flags.Float64("cpus", 0, ""), PIDs: flags.Int("pids-limit", 0, ""),
	}
	flags.StringVar(c.Network, "net", "", "")
	flags.StringArrayVarP(&c.Mounts, "volume", "v", nil, "")
	var mounts opts.MountOpt
	flags.Var(&mounts, "mount", "")
	passed, files := flags.StringArrayP("env", "e", nil, ""), flags.StringArray("env-file", nil, "")
	if err := flags.Parse(args[1:]); err != nil {
		return c, fmt.Errorf("its docker run options cannot be carried over: %w", err)
	}
	if flags.NArg() == 0 {
		return c, errors.New("it names no image")
	}
	c.Image, c.Command = new(flags.Arg(0)), flags.Args()[1:]
	if *c.Network == "host" || strings.HasPrefix(*c.Network, "container:") {
		return c, errors.New("it shares another network stack, which is outside the sandbox")
	}
	for _, m := range mounts.Value() {
		if m.Source == "" || m.BindOptions != nil || m.VolumeOptions != nil || m.Type != "bind" && m.Type != "volume" {
			return c, errors.New("one of its mounts is more than a source and a target")
		}
		mount := m.Source + ":" + m.Target
		if m.ReadOnly {
			mount += ":ro"
		}
		c.Mounts = append(c.Mounts, mount)
	}
	if err := checkMounts(c.Mounts, local); err != nil {
		return c, err
	}
	var err error
	c.Env, err = dockerEnv(env, *files, *passed)
	return c, err
}

func checkMounts(mounts []string, local bool) error {
	for _, mount := range mounts {
		source, target, _, err := config.SplitMount(mount)
		switch source = path.Clean(source); {
		case err != nil:
			return err
		case strings.HasSuffix(source, ".sock") || policy.EscapingMount(source, target):
			return fmt.Errorf("it mounts %s, which gives it control of the host", source)
		case !local:
			return errors.New("its mounts are on this machine, and the host is another: import it with a local --host")
		}
	}
	return nil
}

// dockerEnv returns what the container got. The entry's own variables were the docker command's.
func dockerEnv(env map[string]string, files, passed []string) ([]string, error) {
	for _, name := range []string{"DOCKER_HOST", "DOCKER_CONTEXT"} {
		if env[name] != "" {
			return nil, fmt.Errorf("it picks its engine with %s: add it with --host", name)
		}
	}
	if slices.ContainsFunc(files, func(file string) bool { return !filepath.IsAbs(file) }) {
		return nil, errors.New("its --env-file is relative to a folder that only the assistant knows")
	}
	fromFiles, err := ReadEnv(files, nil)
	if err != nil {
		return nil, err
	}
	values := map[string]string{}
	for _, option := range passed {
		name, value, found := strings.Cut(option, "=")
		if !found {
			value, found = env[name]
		}
		if !found {
			value = "${env:" + name + "}"
		}
		values[name] = value
	}
	pairs, err := pairsOf(values)
	return append(fromFiles, pairs...), err
}
