package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/docker/cli/cli"
	"github.com/docker/cli/cli/command"
	"github.com/docker/cli/cli/command/formatter"
	"github.com/spf13/cobra"

	"mcpops/backend/plain"
	"mcpops/backend/servers"
)

// In the header .Enabled is the column's title, which must not count as false.
const serverTable = `{{.Name}}\t{{.Host}}\t{{.Transport}}\t{{.Status}}{{if eq (print .Enabled) "false"}}, disabled{{end}}\t{{.Runs}}`

const maxRunsWidth = 60

type serverRow struct {
	row
	Name, Description, Host, Image, Transport string
	State, Status                             string
	Enabled                                   bool
	// Runs is the URL, the command or the image, cut to fit the table.
	Runs string
}

func newServerListCommand(dockerCLI command.Cli) *cobra.Command {
	var options listOptions
	cmd := &cobra.Command{
		Use:               "ls [OPTIONS]",
		Aliases:           []string{"list"},
		Short:             "List servers and their states",
		Example:           `  docker mcpops server ls --format '{{.Name}} {{.State}}'`,
		Args:              cli.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: withServers(dockerCLI, func(cmd *cobra.Command, m servers.Manager, _ []string) error {
			if options.quiet {
				names, err := m.Names()
				if err != nil {
					return err
				}
				return forEach(dockerCLI, names, func(string) error { return nil })
			}
			views, err := m.List(cmd.Context())
			if err != nil {
				return err
			}
			rows := make([]serverRow, len(views))
			for i, v := range views {
				if v.Problem != "" {
					warnIf(dockerCLI, fmt.Errorf("%s: %s", v.Name, v.Problem))
				}
				rows[i] = serverRow{
					Name: v.Name, Description: plain.Line(v.Description), Host: plain.Line(v.Host), Image: v.Image,
					Transport: v.Transport, State: v.State, Status: plain.Line(v.Status), Enabled: v.Enabled,
					Runs: formatter.Ellipsis(plain.Line(cmp.Or(v.URL, strings.Join(v.Command, " "), v.Image)), maxRunsWidth),
				}
			}
			return printList(dockerCLI.Out(), options.template, serverTable, rows)
		}),
	}
	options.addFlags(cmd, "Only show server names")
	return cmd
}
