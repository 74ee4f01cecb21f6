package main

import (
	"errors"
	"fmt"

	"github.com/docker/cli/cli"
	"github.com/docker/cli/cli/command"
	"github.com/spf13/cobra"

	"mcpops/backend/assistant"
	"mcpops/backend/plain"
	"mcpops/backend/servers"
)

const importTable = `{{.Entry}}\t{{.Result}}`

type importRow struct {
	row
	// Name is empty for an entry that was left, and Reason for one that was added.
	Entry, Name, Reason, Result string
}

func newServerImportCommand(dockerCLI command.Cli) *cobra.Command {
	var options servers.ImportOptions
	var format string
	cmd := &cobra.Command{
		Use:   "import [OPTIONS] CLIENT|FILE",
		Short: "Add the npx, docker run and URL servers of an assistant's config",
		Example: `  docker mcpops server import claude-desktop
  docker mcpops server import .mcp.json --host nas`,
		Args:              cli.ExactArgs(1),
		ValidArgsFunction: firstArgument(cobra.FixedCompletions(assistant.Names(), cobra.ShellCompDirectiveDefault)),
		RunE: withServers(dockerCLI, func(cmd *cobra.Command, m servers.Manager, args []string) error {
			options.From = args[0]
			results, err := m.Import(options)
			if err != nil {
				return err
			}
			rows, added := make([]importRow, len(results)), false
			for i, r := range results {
				rows[i] = importRow{Entry: plain.Line(r.Entry), Name: r.Name, Reason: plain.Line(r.Reason), Result: "left: " + plain.Line(r.Reason)}
				if r.Name != "" {
					rows[i].Result, added = "added as "+r.Name, true
				}
			}
			if err := printList(dockerCLI.Out(), format, importTable, rows); err != nil {
				return err
			}
			if !added {
				return errors.New("nothing was imported")
			}
			fmt.Fprintf(dockerCLI.Err(), "\nTry each with `%s`, then remove its entry from the assistant's config, which is unchanged.\n", testCommand(cmd, m, "NAME"))
			return nil
		}),
	}
	cmd.Flags().StringVar(&options.Host, "host", "", "The `host` to run them on (default: the default host)")
	cmd.Flags().BoolVar(&options.Project, "project", false, "Read the assistant's config for the project in this folder")
	addFormatFlag(cmd, &format)
	_ = cmd.RegisterFlagCompletionFunc("host", completeHosts(dockerCLI))
	return cmd
}
