package main

import (
	"github.com/docker/cli/cli-plugins/plugin"
	"github.com/docker/cli/cli/command"
	"github.com/spf13/cobra"

	"mcpops/backend/control"
	"mcpops/backend/plain"
)

func newSessionCommand(dockerCLI command.Cli) *cobra.Command {
	return newGroup("session", "Watch and close the shells that assistants have open",
		newSessionListCommand(dockerCLI),
		newSessionLogsCommand(dockerCLI),
		newSessionCloseCommand(dockerCLI),
	)
}

func completeSessions(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if plugin.PersistentPreRunE(cmd, args) != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	var ids []string
	for _, s := range control.Sessions(control.Servers(stateDir())) {
		ids = append(ids, cobra.CompletionWithDesc(s.ID, plain.Line(s.Container+" on "+s.Host)))
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}
