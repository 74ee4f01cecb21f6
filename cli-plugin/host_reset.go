package main

import (
	"github.com/docker/cli/cli"
	"github.com/docker/cli/cli/command"
	"github.com/spf13/cobra"

	"mcpops/backend/hosts"
)

func newHostResetCommand(dockerCLI command.Cli) *cobra.Command {
	cmd := &cobra.Command{
		Use:               "reset [OPTIONS] NAME",
		Short:             "Return a host to the default settings",
		Long:              "Return a host to the default settings. A host given by URL keeps its address and keys.",
		Example:           "  docker mcpops host reset nas",
		Args:              cli.ExactArgs(1),
		ValidArgsFunction: firstArgument(completeHosts(dockerCLI)),
		RunE: func(cmd *cobra.Command, args []string) error {
			return changeHost(cmd, dockerCLI, args[0], func(source *hosts.Source) error { return source.Reset(args[0]) })
		},
	}
	addConfigFlag(cmd)
	return cmd
}
