package main

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"

	"github.com/docker/cli/cli/command"
	"github.com/spf13/cobra"

	"mcpops/backend/plain"
	"mcpops/backend/servers"
)

func newServerUpdateCommand(dockerCLI command.Cli) *cobra.Command {
	var definition definitionFlags
	var envRm, headersRm []string
	var pull bool
	cmd := &cobra.Command{
		Use:   "update [OPTIONS] NAME [-- PACKAGE|COMMAND [ARG...]]",
		Short: "Change a server, or take its newest version",
		Long: `Change a server, or take its newest version. Running assistants follow.

What you leave out stays, secrets too. --tools and --volume replace their lists. An empty value restores the default.`,
		Example: `  docker mcpops server update github -e GITHUB_PERSONAL_ACCESS_TOKEN
  docker mcpops server update github --tools search_code,get_issue
  docker mcpops server update github --pull`,
		Args:              nameAndCommand,
		ValidArgsFunction: firstArgument(completeServers(dockerCLI)),
		RunE: withServers(dockerCLI, func(cmd *cobra.Command, m servers.Manager, args []string) error {
			change, err := definition.change(cmd, args)
			if err != nil {
				return err
			}
			change.EnvRm, change.HeadersRm = envRm, headersRm
			return runServerUpdate(cmd, dockerCLI, m, args[0], change, pull)
		}),
	}
	definition.add(cmd, dockerCLI)
	cmd.Flags().StringSliceVar(&envRm, "env-rm", nil, "Remove the variable of this `name`")
	cmd.Flags().StringSliceVar(&headersRm, "header-rm", nil, "Remove the header of this `name`")
	cmd.Flags().BoolVar(&pull, "pull", false, "Pull the image again, and install the newest version of the package")
	return cmd
}

func runServerUpdate(cmd *cobra.Command, dockerCLI command.Cli, m servers.Manager, server string, change servers.Change, pull bool) error {
	changed := !reflect.ValueOf(change).IsZero()
	if !changed && !pull {
		return errors.New("nothing to change: give an option, such as --pull")
	}
	if changed {
		if err := m.Update(server, change); err != nil {
			return err
		}
	}
	if pull {
		image, err := m.Pull(cmd.Context(), server, printProgress(dockerCLI))
		if err != nil && changed {
			return fmt.Errorf("the change is saved, but the pull failed: %w", err)
		} else if err != nil {
			return err
		}
		server += ": " + plain.Line(cmp.Or(image.Package, image.ID))
	}
	_, err := fmt.Fprintln(dockerCLI.Out(), server)
	return err
}
