package main

import (
	"strings"

	"github.com/docker/cli/cli"
	"github.com/docker/cli/cli/command"
	"github.com/spf13/cobra"

	"mcpops/backend/hosts"
	"mcpops/backend/plain"
	"mcpops/backend/policy"
)

// In the header .Default is the column's title, which must not count as true.
const hostTable = `{{.Name}}{{if eq (print .Default) "true"}} *{{end}}\t{{.Access}}\t{{.Endpoint}}\t{{.Limits}}`

type hostRow struct {
	row
	Name, Access, Endpoint string
	Default, Confirm       bool
	Protect, ShellIn       []policy.Pattern
	AllowBinds             []policy.Folder
	// Limits sums up all but the access, for the table.
	Limits string
}

func newHostListCommand(dockerCLI command.Cli) *cobra.Command {
	var options listOptions
	cmd := &cobra.Command{
		Use:               "ls [OPTIONS]",
		Aliases:           []string{"list"},
		Short:             "List hosts and what assistants may do there",
		Example:           `  docker mcpops host ls --format '{{.Name}} {{.Access}}'`,
		Args:              cli.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return printHosts(cmd, dockerCLI, options.format("{{.Name}}"))
		},
	}
	options.addFlags(cmd, "Only show host names")
	addConfigFlag(cmd)
	return cmd
}

func printHosts(cmd *cobra.Command, dockerCLI command.Cli, format string) error {
	source, err := newSource(cmd, dockerCLI, hosts.Options{})
	if err != nil {
		return err
	}
	set, err := loadHosts(dockerCLI, source)
	if err != nil {
		return err
	}
	var rows []hostRow
	for _, h := range set.All {
		rows = append(rows, hostRow{
			Name: plain.Line(h.Name), Access: h.Access.String(), Endpoint: plain.Line(h.Endpoint.Address()),
			Default: h.Name == set.Default, Confirm: h.Confirm, Limits: describeLimits(h),
			Protect: append([]policy.Pattern{}, h.Protect...), ShellIn: append([]policy.Pattern{}, h.ShellIn...),
			AllowBinds: append([]policy.Folder{}, h.AllowBinds...),
		})
	}
	return printList(dockerCLI.Out(), format, hostTable, rows)
}

func describeLimits(h *hosts.Host) string {
	var parts []string
	if h.Confirm {
		parts = append(parts, "confirm")
	}
	for _, pattern := range h.Protect {
		parts = append(parts, "protect "+string(pattern))
	}
	for _, pattern := range h.ShellIn {
		parts = append(parts, "shell in "+string(pattern))
	}
	for _, folder := range h.AllowBinds {
		parts = append(parts, "binds in "+string(folder))
	}
	if h.HeldBy != "" {
		parts = append(parts, "held to the access of "+h.HeldBy+", the same endpoint")
	}
	if h.Lapsed != "" {
		parts = append(parts, "grant lapsed: it was for "+h.Lapsed)
	}
	return plain.Line(strings.Join(parts, ", "))
}
