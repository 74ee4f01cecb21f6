package main

import (
	"cmp"
	"errors"

	"github.com/docker/cli/cli"
	"github.com/docker/cli/cli/command"
	"github.com/spf13/cobra"

	"mcpops/backend/plain"
	"mcpops/backend/servers"
)

const prunedTable = `{{.Name}}\t{{.Host}}\t{{.Server}}\t{{.Reason}}`

type prunedRow struct {
	row
	// Name is Container or Image, of which one is empty.
	Name, Container, Image, Host, Server, Reason string
}

func newServerPruneCommand(dockerCLI command.Cli) *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:               "prune [OPTIONS]",
		Short:             "Remove the containers and package images of hosted servers that nothing needs",
		Example:           "  docker mcpops server prune",
		Args:              cli.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: withServers(dockerCLI, func(cmd *cobra.Command, m servers.Manager, _ []string) error {
			removed, err := m.Prune(cmd.Context())
			if len(removed) == 0 {
				if err == nil {
					printProgress(dockerCLI)("Nothing to remove.")
				}
				return err
			}
			rows := make([]prunedRow, len(removed))
			for i, r := range removed {
				rows[i] = prunedRow{
					Name: plain.Line(cmp.Or(r.Container, r.Image)), Container: plain.Line(r.Container), Image: plain.Line(r.Image),
					Host: plain.Line(r.Host), Server: plain.Line(r.Server), Reason: r.Reason,
				}
			}
			return errors.Join(err, printList(dockerCLI.Out(), format, prunedTable, rows))
		}),
	}
	addFormatFlag(cmd, &format)
	return cmd
}
