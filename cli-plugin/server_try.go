package main

// This is server test: Go would take a file of that name for tests.

import (
	"fmt"

	"github.com/docker/cli/cli"
	"github.com/docker/cli/cli/command"
	"github.com/docker/cli/cli/command/formatter"
	"github.com/docker/go-units"
	"github.com/spf13/cobra"

	"mcpops/backend/hosted"
	"mcpops/backend/plain"
	"mcpops/backend/servers"
)

const (
	toolTable           = `{{.Tool}}\t{{.Size}}\t{{.Description}}`
	maxDescriptionWidth = 70
)

type toolRow struct {
	row
	// Tool is the name that assistants call, and Name the one that --tools takes.
	Tool, Name, Description, Size, Withheld string
	Bytes                                   int
	ReadOnly                                bool
}

func newServerTestCommand(dockerCLI command.Cli) *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:               "test [OPTIONS] NAME",
		Short:             "Start a server, and list its tools with their size in an assistant's context",
		Example:           "  docker mcpops server test github",
		Args:              cli.ExactArgs(1),
		ValidArgsFunction: firstArgument(completeServers(dockerCLI)),
		RunE: withServers(dockerCLI, func(cmd *cobra.Command, m servers.Manager, args []string) error {
			report, err := m.Test(cmd.Context(), args[0], printProgress(dockerCLI))
			if err != nil {
				return err
			}
			for _, name := range report.Missing {
				warnIf(dockerCLI, fmt.Errorf("--tools names %q, and %s has no such tool", name, args[0]))
			}
			return printReport(dockerCLI, format, args[0], report)
		}),
	}
	addFormatFlag(cmd, &format)
	return cmd
}

func printReport(dockerCLI command.Cli, format, server string, report hosted.Report) error {
	isTable := format == "" || format == formatter.TableFormatKey
	rows, offered := make([]toolRow, len(report.Tools)), 0
	for i, t := range report.Tools {
		r := toolRow{
			Tool: plain.Line(t.Exported), Name: plain.Line(t.Name), Description: plain.Line(t.Description),
			Size: units.HumanSize(float64(t.Bytes)), Withheld: plain.Line(t.Withheld), Bytes: t.Bytes, ReadOnly: t.ReadOnly,
		}
		if r.Withheld == "" {
			offered++
		}
		if isTable && r.Withheld != "" {
			r.Size, r.Description = "-", "withheld: "+r.Withheld
		} else if isTable {
			r.Description = formatter.Ellipsis(r.Description, maxDescriptionWidth)
		}
		rows[i] = r
	}
	if err := printList(dockerCLI.Out(), format, toolTable, rows); err != nil || !isTable {
		return err
	}
	_, err := fmt.Fprintf(dockerCLI.Out(), "\n%s works. Tools offered: %d of %d, taking %s of context. Prompts: %d. Resources: %d.\n",
		server, offered, len(rows), units.HumanSize(float64(report.Bytes)), report.Prompts, report.Resources)
	return err
}
