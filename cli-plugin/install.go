package main

import (
	"fmt"
	"strings"

	"github.com/docker/cli/cli"
	"github.com/docker/cli/cli/command"
	"github.com/docker/cli/cli/config"
	"github.com/spf13/cobra"

	"mcpops/backend/assistant"
	"mcpops/backend/install"
)

func newInstallCommand(dockerCLI command.Cli) *cobra.Command {
	return &cobra.Command{
		Use:               "install",
		Short:             "Install this binary as a Docker CLI plugin",
		Example:           "  ./docker-mcpops install",
		Args:              cli.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return runInstall(cmd, dockerCLI)
		},
	}
}

func runInstall(cmd *cobra.Command, dockerCLI command.Cli) error {
	path, out := install.Path(config.Dir()), dockerCLI.Out()
	if err := install.Install(config.Dir()); err != nil {
		return fmt.Errorf("cannot install %s: %w", path, err)
	}
	fmt.Fprintf(out, "Installed %s\n\n", path)
	if err := printHosts(cmd, dockerCLI, ""); err != nil {
		fmt.Fprintln(dockerCLI.Err(), "WARNING: cannot list the hosts:", err)
	}

	var connected, found []string
	for _, status := range assistant.Statuses() {
		switch {
		case status.Project:
		case status.Connected && status.Command == path:
			connected = append(connected, status.Title)
		case status.Found:
			found = append(found, status.Client)
		}
	}
	if len(connected) > 0 {
		fmt.Fprintf(out, "\nRestart to load this version: %s\n", strings.Join(connected, ", "))
	}
	switch {
	case len(found) > 0:
		fmt.Fprintln(out, "\nNext, connect an assistant:")
		for _, name := range found {
			fmt.Fprintln(out, "  docker mcpops connect", name)
		}
	case len(connected) == 0:
		fmt.Fprintf(out, "\nNext, connect an assistant (%s):\n  docker mcpops connect CLIENT\n", strings.Join(assistant.Names(), ", "))
	}
	return nil
}
