package main

import (
	"errors"

	"github.com/docker/cli/cli"
	"github.com/docker/cli/cli/command"
	"github.com/spf13/cobra"

	"mcpops/backend/plain"
	"mcpops/backend/servers"
)

const prunedTable = `{{.Container}}\t{{.Host}}\t{{.Server}}\t{{.Reason}}`

type prunedRow struct {
	row
	Container, Host, Server, Reason string
}

func newServerPruneCommand(dockerCLI command.Cli) *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:               "prune [OPTIONS]",
		Short:             "Remove the containers of hosted servers that nothing needs",
		Example:           "  docker mcpops server prune",
		Args:              cli.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: withServers(dockerCLI, func(cmd *cobra.Command, m servers.Manager, _ []string) error {
			removed, err := m.Runtime.Sweep(cmd.Context())
			if len(removed) == 0 {
				if err == nil {
					printProgress(dockerCLI)("Nothing to remove.")
				}
				return err
			}
			rows := make([]prunedRow, len(removed))
			for i, r := range removed {
				rows[i] = prunedRow{Container: plain.Line(r.Container), Host: plain.Line(r.Host), Server: plain.Line(r.Server), Reason: r.Reason}
			}
			return errors.Join(err, printList(dockerCLI.Out(), format, prunedTable, rows))
		}),
	}
	addFormatFlag(cmd, &format)
	return cmd
}
