package main

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/docker/cli/cli"
	"github.com/docker/cli/cli-plugins/plugin"
	"github.com/docker/cli/cli/command"
	"github.com/spf13/cobra"

	"mcpops/backend/suggest"
	"mcpops/cli-plugin/identity"
)

func newRootCommand(dockerCLI command.Cli) *cobra.Command {
	cmd := newGroup(identity.Name, identity.Summary,
		newServeCommand(dockerCLI),
		newInstallCommand(dockerCLI),
		newUninstallCommand(dockerCLI),
		newVersionCommand(dockerCLI),
		newConnectCommand(dockerCLI),
		newDisconnectCommand(dockerCLI),
		newDoctorCommand(dockerCLI),
		newCallCommand(dockerCLI),
		newHostCommand(dockerCLI),
		newSessionCommand(dockerCLI),
		newServerCommand(dockerCLI),
		newAuditCommand(dockerCLI),
		newUICommand(dockerCLI),
	)
	cmd.Example = `  docker mcpops connect claude-code
  docker mcpops host set nas --access operate
  docker mcpops call docker_diagnose host='*'
  docker mcpops audit -f`
	cmd.Flags().BoolP("version", "v", false, "Show the version of MCP Ops")
	cmd.Version = identity.Version
	cmd.SetVersionTemplate(versionLine())
	cmd.PersistentPreRunE = func(cmd *cobra.Command, args []string) error {
		// The framework cancels the context when Docker goes; signals sent to us alone are ours to handle.
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		go func() {
			<-ctx.Done()
			stop() // A second signal ends the process.
		}()
		cmd.SetContext(ctx)
		return plugin.PersistentPreRunE(cmd, args)
	}
	return cmd
}

// newGroup returns a command that only holds others.
func newGroup(use, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use:   use,
		Short: short,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 || args[0] == "help" {
				return nil
			}
			var names []string
			for _, c := range cmd.Commands() {
				names = append(names, c.Name())
			}
			return cli.StatusError{Status: fmt.Sprintf("unknown command: %s %s%s\n\nRun '%[1]s --help' for more information",
				cmd.CommandPath(), args[0], suggest.Hint(args[0], names))}
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			// Cobra gives a help command only to the root, which here is docker.
			if len(args) > 1 {
				cmd, _, _ = cmd.Find(args[1:])
			}
			return cmd.Help()
		},
	}
	cmd.AddCommand(commands...)
	return cmd
}
