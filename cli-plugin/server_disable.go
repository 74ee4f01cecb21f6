package main

import (
	"github.com/docker/cli/cli"
	"github.com/docker/cli/cli/command"
	"github.com/spf13/cobra"

	"mcpops/backend/servers"
)

func newServerDisableCommand(dockerCLI command.Cli) *cobra.Command {
	return &cobra.Command{
		Use:               "disable [OPTIONS] NAME [NAME...]",
		Short:             "Withdraw servers' tools and remove their containers, keeping their settings",
		Example:           "  docker mcpops server disable github",
		Args:              cli.RequiresMinArgs(1),
		ValidArgsFunction: completeServers(dockerCLI),
		RunE: withServers(dockerCLI, func(cmd *cobra.Command, m servers.Manager, names []string) error {
			return forEach(dockerCLI, names, func(name string) error {
				left, err := m.SetEnabled(cmd.Context(), name, false)
				warnIf(dockerCLI, left)
				return err
			})
		}),
	}
}
