package main

import (
	"github.com/docker/cli/cli"
	"github.com/docker/cli/cli/command"
	"github.com/spf13/cobra"

	"mcpops/backend/servers"
)

func newServerEnableCommand(dockerCLI command.Cli) *cobra.Command {
	return &cobra.Command{
		Use:               "enable [OPTIONS] NAME [NAME...]",
		Short:             "Offer servers' tools again",
		Example:           "  docker mcpops server enable github",
		Args:              cli.RequiresMinArgs(1),
		ValidArgsFunction: completeServers(dockerCLI),
		RunE: withServers(dockerCLI, func(_ *cobra.Command, m servers.Manager, names []string) error {
			return forEach(dockerCLI, names, func(name string) error {
				return m.Update(name, servers.Change{Disabled: new(false)})
			})
		}),
	}
}
