package main

import (
	"github.com/docker/cli/cli"
	"github.com/docker/cli/cli/command"
	"github.com/spf13/cobra"

	"mcpops/backend/servers"
)

func newServerStopCommand(dockerCLI command.Cli) *cobra.Command {
	return &cobra.Command{
		Use:               "stop [OPTIONS] NAME [NAME...]",
		Short:             "Remove servers' containers; the next call starts them again",
		Example:           "  docker mcpops server stop github",
		Args:              cli.RequiresMinArgs(1),
		ValidArgsFunction: completeServers(dockerCLI),
		RunE: withServers(dockerCLI, func(cmd *cobra.Command, m servers.Manager, names []string) error {
			return forEach(dockerCLI, names, func(name string) error {
				return m.Stop(cmd.Context(), name)
			})
		}),
	}
}
