package main

import (
	"bytes"
	"fmt"

	"github.com/docker/cli/cli"
	"github.com/docker/cli/cli/command"
	"github.com/docker/cli/cli/command/inspect"
	"github.com/docker/cli/cli/flags"
	"github.com/spf13/cobra"

	"mcpops/backend/plain"
	"mcpops/backend/servers"
)

func newServerInspectCommand(dockerCLI command.Cli) *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:               "inspect [OPTIONS] NAME [NAME...]",
		Short:             "Show servers' definitions and states, without stored values",
		Example:           `  docker mcpops server inspect github --format '{{.Host}} {{.State}}'`,
		Args:              cli.RequiresMinArgs(1),
		ValidArgsFunction: completeServers(dockerCLI),
		RunE: withServers(dockerCLI, func(cmd *cobra.Command, m servers.Manager, names []string) error {
			var out bytes.Buffer
			err := inspect.Inspect(&out, names, format, func(name string) (any, []byte, error) {
				views, err := m.List(cmd.Context(), name)
				if err != nil {
					return nil, nil, err
				}
				return views[0], nil, nil
			})
			fmt.Fprint(dockerCLI.Out(), plain.Text(out.String()))
			return err
		}),
	}
	cmd.Flags().StringVarP(&format, "format", "f", "", flags.InspectFormatHelp)
	return cmd
}
