package main

import (
	"fmt"
	"time"

	"github.com/docker/cli/cli"
	"github.com/docker/cli/cli/command"
	"github.com/docker/go-units"
	"github.com/spf13/cobra"

	"mcpops/backend/control"
	"mcpops/backend/plain"
)

const sessionTable = `{{.ID}}\t{{.Client}}\t{{.Host}}\t{{.Container}}\t{{.User}}\t{{.Opened}}\t{{printf "%.50s" .Running}}`

type sessionRow struct {
	row
	ID, Client, Host, Container, ContainerID string
	Shell, User, WorkingDir, Opened, Running string
	CreatedAt, LastUsedAt                    time.Time
}

func newSessionListCommand(dockerCLI command.Cli) *cobra.Command {
	var options listOptions
	cmd := &cobra.Command{
		Use:               "ls [OPTIONS]",
		Aliases:           []string{"list"},
		Short:             "List the open shells of every running assistant",
		Args:              cli.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(*cobra.Command, []string) error { return runSessionList(dockerCLI, options.format("{{.ID}}")) },
	}
	options.addFlags(cmd, "Only show session IDs")
	return cmd
}

func runSessionList(dockerCLI command.Cli, format string) error {
	servers := control.Servers(stateDir())
	for _, server := range servers {
		if server.Err != nil {
			fmt.Fprintln(dockerCLI.Err(), "WARNING:", server.Err)
		}
	}
	var rows []sessionRow
	for _, s := range control.Sessions(servers) {
		rows = append(rows, sessionRow{
			ID: s.ID, Client: plain.Line(s.Client), Host: plain.Line(s.Host), Container: s.Container, ContainerID: s.ContainerID,
			Shell: plain.Line(s.Shell), User: plain.Line(s.User), WorkingDir: plain.Line(s.WorkingDir), Running: plain.Line(s.Running),
			Opened: units.HumanDuration(time.Since(s.CreatedAt)) + " ago", CreatedAt: s.CreatedAt, LastUsedAt: s.LastUsedAt,
		})
	}
	return printList(dockerCLI.Out(), format, sessionTable, rows)
}
