package main

import (
	"fmt"
	"slices"

	"github.com/docker/cli/cli-plugins/plugin"
	"github.com/docker/cli/cli/command"
	"github.com/spf13/cobra"

	"mcpops/backend/hosts"
	"mcpops/backend/plain"
	"mcpops/backend/sandbox"
	"mcpops/backend/servers"
)

func newServerCommand(dockerCLI command.Cli) *cobra.Command {
	cmd := newGroup("server", "Host other MCP servers in containers",
		newServerAddCommand(dockerCLI),
		newServerUpdateCommand(dockerCLI),
		newServerListCommand(dockerCLI),
		newServerInspectCommand(dockerCLI),
		newServerRemoveCommand(dockerCLI),
		newServerEnableCommand(dockerCLI),
		newServerDisableCommand(dockerCLI),
		newServerTestCommand(dockerCLI),
		newServerStopCommand(dockerCLI),
		newServerLogsCommand(dockerCLI),
		newServerImportCommand(dockerCLI),
		newServerPruneCommand(dockerCLI),
	)
	for _, verb := range cmd.Commands() {
		addConfigFlag(verb)
	}
	return cmd
}

// withServers makes the body of a server command. Its errors may quote a server, so they are made inert.
func withServers(dockerCLI command.Cli, run func(*cobra.Command, servers.Manager, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		source, err := newSource(cmd, dockerCLI, hosts.Options{})
		if err != nil {
			return err
		}
		runtime := sandbox.New(source)
		defer runtime.Close()
		if err := run(cmd, servers.Manager{Source: source, Runtime: runtime}, args); err != nil {
			return plainError{err}
		}
		return nil
	}
}

type plainError struct{ cause error }

func (e plainError) Error() string { return plain.Text(e.cause.Error()) }
func (e plainError) Unwrap() error { return e.cause }

// warnIf prints a failure that does not fail the command.
func warnIf(dockerCLI command.Cli, err error) {
	if err != nil {
		fmt.Fprintln(dockerCLI.Err(), "WARNING:", plain.Line(err.Error()))
	}
}

func printProgress(dockerCLI command.Cli) func(string) {
	return func(line string) { fmt.Fprintln(dockerCLI.Err(), plain.Line(line)) }
}

// testCommand returns what tries a server of the config file that cmd was given.
func testCommand(cmd *cobra.Command, m servers.Manager, server string) string {
	if cmd.Flags().Changed("config") {
		return fmt.Sprintf("docker mcpops server test %s --config %q", server, m.Source.Path)
	}
	return "docker mcpops server test " + server
}

// completeServers completes the names that are not yet on the line.
func completeServers(dockerCLI command.Cli) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		if plugin.PersistentPreRunE(cmd, args) != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		source, err := newSource(cmd, dockerCLI, hosts.Options{})
		if err != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		names, err := servers.Manager{Source: source}.Names()
		if err != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(args, name) }), cobra.ShellCompDirectiveNoFileComp
	}
}
