package main

import (
	"fmt"

	"github.com/docker/cli/cli/command"
	"github.com/spf13/cobra"

	"mcpops/backend/assistant"
)

func newDisconnectCommand(dockerCLI command.Cli) *cobra.Command {
	var project bool
	cmd := &cobra.Command{
		Use:   "disconnect [OPTIONS] CLIENT",
		Short: "Remove MCP Ops from an assistant",
		Example: `  docker mcpops disconnect claude-code
  docker mcpops disconnect vscode --project`,
		Args:              oneClient,
		ValidArgsFunction: completeClient,
		RunE: func(_ *cobra.Command, args []string) error {
			return runDisconnect(dockerCLI, args[0], project)
		},
	}
	cmd.Flags().BoolVar(&project, "project", false, "Disconnect for the project in this folder only")
	return cmd
}

func runDisconnect(dockerCLI command.Cli, name string, project bool) error {
	client, err := assistant.Lookup(name)
	if err != nil {
		return err
	}
	result, err := client.Disconnect(project)
	if err != nil {
		return err
	}
	out := dockerCLI.Out()
	if result.Changed {
		fmt.Fprintf(out, "Disconnected %s in %s\nA running %[1]s keeps its access until you restart it.\n", client.Title, result.Path)
	} else {
		fmt.Fprintf(out, "%s is not connected in %s\n", client.Title, result.Path)
	}
	for _, status := range assistant.Statuses() {
		if status.Connected && status.Client == client.Name {
			fmt.Fprintf(out, "It is still connected in %s. To remove that too: %s\n", status.Path, status.DisconnectCommand())
		}
	}
	return nil
}
