package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/docker/cli/cli"
	"github.com/docker/cli/cli/command"
	"github.com/spf13/cobra"

	"mcpops/backend/gate"
	"mcpops/backend/hosts"
	"mcpops/backend/jsonc"
	"mcpops/backend/tools"
	"mcpops/cli-plugin/identity"
)

// serveOptions are the flags that serve and call share.
type serveOptions struct {
	hosts    hosts.Options
	noRedact bool
	toolsets []string
}

func newServeCommand(dockerCLI command.Cli) *cobra.Command {
	var options serveOptions
	cmd := &cobra.Command{
		Use:   "serve [OPTIONS]",
		Short: "Serve MCP on standard input and output",
		Long:  "Serve MCP on standard input and output. An assistant starts this; `docker mcpops connect` tells it how.",
		Example: `  docker mcpops serve
  docker mcpops serve --read-only --hosts nas,prod`,
		Args:              cli.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return runServe(cmd, dockerCLI, options) },
	}
	options.addFlags(cmd, dockerCLI)
	return cmd
}

func (o *serveOptions) addFlags(cmd *cobra.Command, dockerCLI command.Cli) {
	flags := cmd.Flags()
	flags.BoolVar(&o.hosts.ReadOnly, "read-only", false, "Allow no more than read access on any host")
	flags.BoolVar(&o.noRedact, "no-redact", false, "Show secrets to the assistant (the audit log stays masked)")
	flags.StringSliceVar(&o.hosts.Only, "hosts", nil, "Serve only these hosts")
	flags.StringSliceVar(&o.toolsets, "toolsets", nil, "Serve only these toolsets ("+strings.Join(tools.Toolsets(), ", ")+")")
	addConfigFlag(cmd)
	_ = cmd.RegisterFlagCompletionFunc("hosts", completeHosts(dockerCLI))
	_ = cmd.RegisterFlagCompletionFunc("toolsets", func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		return completeWords(tools.Toolsets()...)(cmd, args, typed)
	})
}

func (o *serveOptions) newRunner(cmd *cobra.Command, dockerCLI command.Cli) (*tools.Runner, *hosts.Source, error) {
	if err := refuseEmpty(cmd.Flags(), "hosts", "toolsets"); err != nil {
		return nil, nil, err
	}
	source, err := newSource(cmd, dockerCLI, o.hosts)
	if err != nil {
		return nil, nil, err
	}
	runner, err := tools.NewRunner(gate.New(source, !o.noRedact), o.toolsets)
	return runner, source, err
}

func runServe(cmd *cobra.Command, dockerCLI command.Cli, options serveOptions) error {
	runner, source, err := options.newRunner(cmd, dockerCLI)
	if err != nil {
		return err
	}
	defer runner.Close()
	// A wrong flag needs a restart anyway. A wrong file does not: the assistant is told
	// of it at each call, which is where the user is looking, until it has been corrected.
	_, invalid := loadHosts(dockerCLI, source)
	if _, inFile := errors.AsType[*jsonc.Error](invalid); inFile {
		fmt.Fprintf(dockerCLI.Err(), "%v\nEvery call is refused until that is corrected.\n", invalid)
	} else if invalid != nil {
		return invalid
	}
	if dockerCLI.In().IsTerminal() {
		fmt.Fprintln(dockerCLI.Err(), "Waiting for an MCP client on standard input. To set one up: docker mcpops connect CLIENT")
	}
	// The heap is a few megabytes, at which the default would collect every few calls.
	debug.SetGCPercent(200)
	// A client that goes in mid-answer must not kill us before we have cleaned up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	if err := runner.Serve(cmd.Context(), os.Stdin, os.Stdout, identity.Version); err != nil {
		return err
	}
	if invalid != nil {
		_, invalid = source.Load()
	}
	return invalid
}
