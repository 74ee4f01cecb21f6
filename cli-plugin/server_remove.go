package main

import (
	"github.com/docker/cli/cli"
	"github.com/docker/cli/cli/command"
	"github.com/spf13/cobra"

	"mcpops/backend/servers"
)

func newServerRemoveCommand(dockerCLI command.Cli) *cobra.Command {
	return &cobra.Command{
		Use:               "rm [OPTIONS] NAME [NAME...]",
		Aliases:           []string{"remove"},
		Short:             "Remove servers, with their secrets, containers and package images",
		Example:           "  docker mcpops server rm github",
		Args:              cli.RequiresMinArgs(1),
		ValidArgsFunction: completeServers(dockerCLI),
		RunE: withServers(dockerCLI, func(cmd *cobra.Command, m servers.Manager, names []string) error {
			return forEach(dockerCLI, names, func(name string) error {
				left, err := m.Remove(cmd.Context(), name)
				warnIf(dockerCLI, left)
				return err
			})
		}),
	}
}
