package main

import (
	"fmt"

	"github.com/docker/cli/cli"
	"github.com/docker/cli/cli/command"
	"github.com/spf13/cobra"

	"mcpops/backend/control"
	"mcpops/backend/plain"
)

func newSessionLogsCommand(dockerCLI command.Cli) *cobra.Command {
	var follow bool
	cmd := &cobra.Command{
		Use:               "logs [OPTIONS] ID",
		Short:             "Show a shell's commands and output, with secrets masked",
		Example:           "  docker mcpops session logs -f $(docker mcpops session ls -q | tail -1)",
		Args:              cli.ExactArgs(1),
		ValidArgsFunction: firstArgument(completeSessions),
		RunE: func(cmd *cobra.Command, args []string) error {
			session, err := control.Find(stateDir(), args[0])
			if err != nil {
				return err
			}
			return session.Transcript(cmd.Context(), follow, func(text string) error {
				_, err := fmt.Fprint(dockerCLI.Out(), plain.Text(text))
				return err
			})
		},
	}
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "Follow until the session ends")
	return cmd
}
