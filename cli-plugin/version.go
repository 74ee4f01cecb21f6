package main

import (
	"fmt"
	"runtime"

	"github.com/docker/cli/cli"
	"github.com/docker/cli/cli/command"
	"github.com/spf13/cobra"

	"mcpops/cli-plugin/identity"
)

func newVersionCommand(dockerCLI command.Cli) *cobra.Command {
	return &cobra.Command{
		Use:               "version",
		Short:             "Show the version of MCP Ops",
		Args:              cli.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Fprint(dockerCLI.Out(), versionLine())
			return err
		},
	}
}

func versionLine() string {
	return fmt.Sprintf("MCP Ops version %s %s/%s\n", identity.Version, runtime.GOOS, runtime.GOARCH)
}
