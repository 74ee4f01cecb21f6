package main

import (
	"io"

	"github.com/docker/cli/cli"
	"github.com/docker/cli/cli/command"
	"github.com/spf13/cobra"

	"mcpops/backend/plain"
	"mcpops/backend/servers"
)

func newServerLogsCommand(dockerCLI command.Cli) *cobra.Command {
	var follow bool
	var tail int
	cmd := &cobra.Command{
		Use:               "logs [OPTIONS] NAME",
		Short:             "Show a server's log, with secrets masked",
		Example:           "  docker mcpops server logs -f github",
		Args:              cli.ExactArgs(1),
		ValidArgsFunction: firstArgument(completeServers(dockerCLI)),
		RunE: withServers(dockerCLI, func(cmd *cobra.Command, m servers.Manager, args []string) error {
			return m.Logs(cmd.Context(), args[0], tail, follow, plainWriter{dockerCLI.Out()})
		}),
	}
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "Follow the log")
	cmd.Flags().IntVarP(&tail, "tail", "n", 200, "How many `lines` to show from the end; -1 for all")
	return cmd
}

// plainWriter makes whole lines inert.
type plainWriter struct{ out io.Writer }

func (w plainWriter) Write(lines []byte) (int, error) {
	_, err := w.out.Write(plain.Append(nil, lines))
	return len(lines), err
}
