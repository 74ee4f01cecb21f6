package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/docker/cli/cli"
	"github.com/docker/cli/cli/command"
	"github.com/spf13/cobra"

	"mcpops/backend/config"
	"mcpops/backend/servers"
)

// definitionFlags are the flags that server add and server update share.
type definitionFlags struct {
	env, envFiles, headers, tools, mounts []string
}

func (d *definitionFlags) add(cmd *cobra.Command, dockerCLI command.Cli) {
	flags := cmd.Flags()
	flags.String("description", "", "What the server is for")
	flags.String("host", "", "The `host` to run it on (default: the default host)")
	flags.String("image", "", "The `image` to run it in (default "+config.DefaultImage+")")
	flags.String("entrypoint", "", "The `program` to run in place of the image's entrypoint")
	flags.StringArrayVarP(&d.env, "env", "e", nil, "Set a variable: `NAME=VALUE`, or NAME for its present value; VALUE may hold ${env:NAME} or ${file:PATH}")
	flags.StringArrayVar(&d.envFiles, "env-file", nil, "Read variables from a `file`")
	flags.String("transport", "", "The `transport`: stdio, sse or http (default stdio; for a URL, http or sse)")
	flags.Int("port", 0, fmt.Sprintf("The `port` that an sse or http server listens on (default %d)", config.DefaultPort))
	flags.String("path", "", "The `path` of an sse or http server (default /sse or /mcp)")
	flags.Bool("keep-running", false, "Let an sse or http server outlive connections, and share it between them")
	flags.String("url", "", "The `URL` of an external server, which gets no container")
	flags.StringArrayVar(&d.headers, "header", nil, "Send a `header` to an external server, as in 'Authorization: Bearer ${env:TOKEN}'")
	flags.StringSliceVar(&d.tools, "tools", nil, "Offer only the tools of these `names`")
	flags.StringArrayVarP(&d.mounts, "volume", "v", nil, "Mount a volume or a path of the host: `SOURCE:TARGET[:ro]`")
	flags.String("network", "", "The `network` to join; none for no network")
	flags.StringP("user", "u", "", "The `user` to run as")
	flags.StringP("memory", "m", "", "Memory limit: a `size` (default "+config.DefaultMemory+")")
	flags.Float64("cpus", 0, fmt.Sprintf("CPU limit: a `number` (default %v)", config.DefaultCPUs))
	flags.Int("pids-limit", 0, fmt.Sprintf("Process limit: a `number` (default %d)", config.DefaultPIDs))
	_ = cmd.RegisterFlagCompletionFunc("host", completeHosts(dockerCLI))
	_ = cmd.RegisterFlagCompletionFunc("transport", completeWords(config.Stdio, config.SSE, config.HTTP))
	_ = cmd.RegisterFlagCompletionFunc("network", completeWords("none", "bridge"))
}

// change returns what was given, and nil for the rest.
func (d *definitionFlags) change(cmd *cobra.Command, args []string) (c servers.Change, err error) {
	flags := cmd.Flags()
	text := func(flag string) *string { return ifGiven(flags, flag, flags.GetString) }
	c = servers.Change{
		Description: text("description"), Host: text("host"), Image: text("image"), Entrypoint: text("entrypoint"),
		Transport: text("transport"), Path: text("path"), URL: text("url"),
		Network: text("network"), User: text("user"), Memory: text("memory"),
		Port: ifGiven(flags, "port", flags.GetInt), KeepRunning: ifGiven(flags, "keep-running", flags.GetBool),
		CPUs: ifGiven(flags, "cpus", flags.GetFloat64), PIDs: ifGiven(flags, "pids-limit", flags.GetInt),
		Tools: d.tools, Mounts: slices.DeleteFunc(d.mounts, func(mount string) bool { return mount == "" }),
	}
	if cmd.ArgsLenAtDash() >= 0 {
		c.Command = args[1:]
	}
	if c.Env, err = servers.ReadEnv(d.envFiles, d.env); err != nil {
		return c, err
	}
	c.Headers, err = servers.ParseHeaders(d.headers)
	return c, err
}

// nameAndCommand insists on --, without which the command's options would be taken for ours.
func nameAndCommand(cmd *cobra.Command, args []string) error {
	if dash := cmd.ArgsLenAtDash(); dash == 1 || dash < 0 && len(args) == 1 {
		return nil
	}
	return cli.FlagErrorFunc(cmd, errors.New("give one name, and put -- before the package or command"))
}
