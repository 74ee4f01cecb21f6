package main

import (
	"github.com/docker/cli/cli"
	"github.com/docker/cli/cli/command"
	"github.com/spf13/cobra"

	"mcpops/backend/control"
)

func newSessionCloseCommand(dockerCLI command.Cli) *cobra.Command {
	return &cobra.Command{
		Use:               "close ID [ID...]",
		Short:             "Close shells, and end all that they started",
		Args:              cli.RequiresMinArgs(1),
		ValidArgsFunction: completeSessions,
		RunE: func(cmd *cobra.Command, ids []string) error {
			return forEach(dockerCLI, ids, func(id string) error {
				session, err := control.Find(stateDir(), id)
				if err != nil {
					return err
				}
				return session.Close(cmd.Context())
			})
		},
	}
}
