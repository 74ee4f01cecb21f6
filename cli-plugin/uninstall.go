package main

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/docker/cli/cli"
	"github.com/docker/cli/cli/command"
	"github.com/docker/cli/cli/config"
	"github.com/spf13/cobra"

	"mcpops/backend/assistant"
	"mcpops/backend/hosts"
	"mcpops/backend/install"
	"mcpops/backend/policy"
	"mcpops/backend/sandbox"
)

func newUninstallCommand(dockerCLI command.Cli) *cobra.Command {
	return &cobra.Command{
		Use:   "uninstall",
		Short: "Remove the plugin and keep its settings",
		Example: `  docker mcpops disconnect claude-code
  docker mcpops server rm github
  docker mcpops uninstall`,
		Args:              cli.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return runUninstall(cmd, dockerCLI)
		},
	}
}

func runUninstall(cmd *cobra.Command, dockerCLI command.Cli) error {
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
	if names := definedServers(cmd, dockerCLI); len(names) > 0 {
		fmt.Fprintf(out, "These hosted servers keep their secrets, volumes, images and any keep-running container: %s\n", strings.Join(names, ", "))
		fmt.Fprintln(out, "To find those on a host: docker ps -a --filter label="+policy.HostedLabel+"; docker image ls --filter label="+sandbox.PackageLabel)
	}
	return nil
}

// definedServers is empty if the config cannot be read, which is no reason to stay installed.
func definedServers(cmd *cobra.Command, dockerCLI command.Cli) []string {
	source, err := newSource(cmd, dockerCLI, hosts.Options{})
	if err != nil {
		return nil
	}
	set, err := source.Load()
	if err != nil {
		return nil
	}
	return slices.Sorted(maps.Keys(set.Config.Servers))
}
