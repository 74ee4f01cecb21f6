package main

import (
	"github.com/docker/cli/cli/command"
	"github.com/spf13/cobra"
)

func newHostCommand(dockerCLI command.Cli) *cobra.Command {
	return newGroup("host", "Manage what assistants may do on each host",
		newHostListCommand(dockerCLI),
		newHostSetCommand(dockerCLI),
		newHostResetCommand(dockerCLI),
	)
}
