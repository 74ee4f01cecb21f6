package main

import (
	"fmt"

	"github.com/docker/cli/cli/command"
	"github.com/spf13/cobra"

	"mcpops/backend/servers"
)

func newServerAddCommand(dockerCLI command.Cli) *cobra.Command {
	var definition definitionFlags
	cmd := &cobra.Command{
		Use:   "add [OPTIONS] NAME [-- PACKAGE|COMMAND [ARG...]]",
		Short: "Add a server: an npm package, an image or a URL",
		Long: `Add a server: an npm package, an image or a URL. Every connected assistant gets its tools as NAME__TOOL.

The values of variables and headers are kept in a private file, apart from the config.`,
		Example: `  docker mcpops server add github -e GITHUB_PERSONAL_ACCESS_TOKEN -- @modelcontextprotocol/server-github
  docker mcpops server add files --host nas -v /srv/docs:/docs:ro --network none -- @modelcontextprotocol/server-filesystem /docs
  docker mcpops server add wiki --image wiki-mcp --transport http --port 3000 --keep-running
  docker mcpops server add tracker --url https://mcp.example.com/mcp --header 'Authorization: Bearer ${file:~/.tracker-token}'`,
		Args:              nameAndCommand,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: withServers(dockerCLI, func(cmd *cobra.Command, m servers.Manager, args []string) error {
			change, err := definition.change(cmd, args)
			if err != nil {
				return err
			}
			if err := m.Add(args[0], change); err != nil {
				return err
			}
			_, err = fmt.Fprintf(dockerCLI.Out(), "Added %s. To start it and see its tools, run: %s\n", args[0], testCommand(cmd, m, args[0]))
			return err
		}),
	}
	definition.add(cmd, dockerCLI)
	return cmd
}
