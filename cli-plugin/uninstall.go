package main

import (
	"fmt"
	"os"

	"github.com/docker/cli/cli"
	"github.com/docker/cli/cli/command"
	"github.com/docker/cli/cli/config"
	"github.com/spf13/cobra"

	"mcpops/backend/assistant"
	"mcpops/backend/install"
)

func newUninstallCommand(dockerCLI command.Cli) *cobra.Command {
	return &cobra.Command{
		Use:   "uninstall",
		Short: "Remove the plugin and keep its settings",
		Example: `  docker mcpops disconnect claude-code
  docker mcpops uninstall`,
		Args:              cli.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(*cobra.Command, []string) error {
			return runUninstall(dockerCLI)
		},
	}
}

func runUninstall(dockerCLI command.Cli) error {
	path, out := install.Path(config.Dir()), dockerCLI.Out()
	removed, err := install.Uninstall(config.Dir())
	if err != nil {
		return fmt.Errorf("cannot uninstall: %w", err)
	}
	if removed {
		fmt.Fprintln(out, "Removed", path)
	} else {
		fmt.Fprintln(out, "Nothing is installed at", path)
	}
	settings := stateDir().Path()
	if _, err := os.Stat(settings); err == nil {
		fmt.Fprintln(out, "Your settings and the audit log stay in", settings)
	}
	// The disconnect command has just gone, so name the file instead.
	for _, status := range assistant.Statuses() {
		if status.Connected {
			fmt.Fprintf(out, "%s still has an entry named %s in %s\n", status.Title, assistant.EntryName, status.Path)
		}
	}
	return nil
}
