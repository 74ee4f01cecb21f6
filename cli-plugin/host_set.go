package main

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/docker/cli/cli"
	"github.com/docker/cli/cli/command"
	"github.com/spf13/cobra"

	"mcpops/backend/control"
	"mcpops/backend/hosts"
	"mcpops/backend/plain"
	"mcpops/backend/policy"
)

func newHostSetCommand(dockerCLI command.Cli) *cobra.Command {
	var change hosts.Change
	var long strings.Builder
	long.WriteString("Change what assistants may do on a host. Running assistants follow from their next call.\n\nEach access level adds to the one before:\n")
	for level := policy.Off; level <= policy.Full; level++ {
		fmt.Fprintf(&long, "  %-9s%s\n", level, level.Adds())
	}
	cmd := &cobra.Command{
		Use:   "set [OPTIONS] NAME",
		Short: "Change a host's access, protected containers or SSH options",
		Long:  long.String(),
		Example: `  docker mcpops host set nas --access operate --protect 'postgres*'
  docker mcpops host set prod --confirm
  docker mcpops host set nas --docker-command /usr/local/bin/docker --timeout 15`,
		Args:              cli.ExactArgs(1),
		ValidArgsFunction: firstArgument(completeHosts(dockerCLI)),
		RunE:              func(cmd *cobra.Command, args []string) error { return runHostSet(cmd, dockerCLI, args[0], change) },
	}
	flags := cmd.Flags()
	flags.String("access", "", "Access `level` ("+strings.Join(policy.Levels(), ", ")+")")
	flags.StringSliceVar(&change.Protect, "protect", nil, "Refuse every change and shell in containers whose name, Compose service or project matches a `pattern`")
	flags.StringSliceVar(&change.ProtectRm, "protect-rm", nil, "Remove a protect `pattern`")
	flags.StringSliceVar(&change.ShellIn, "shell-in", nil, "At shell access, also allow shells in containers whose name matches a `pattern`")
	flags.StringSliceVar(&change.ShellInRm, "shell-in-rm", nil, "Remove a shell-in `pattern`")
	flags.StringArrayVar(&change.AllowBind, "allow-bind", nil, "At full access, let new containers mount a `folder` of the host, or what is in it")
	flags.StringArrayVar(&change.AllowBindRm, "allow-bind-rm", nil, "Remove an allow-bind `folder`")
	flags.Bool("confirm", false, "Ask you before each change or shell command (--confirm=false to stop)")
	flags.Bool("default", false, "Make this the host that reads use when none is named")
	flags.String("identity-file", "", "SSH private key `file`")
	flags.String("docker-command", "", "The `command` that runs docker on an SSH host")
	flags.Int("timeout", 0, "How many `seconds` a silent host may take to fail (default 5)")
	addConfigFlag(cmd)
	_ = cmd.RegisterFlagCompletionFunc("access", completeWords(policy.Levels()...))
	return cmd
}

func runHostSet(cmd *cobra.Command, dockerCLI command.Cli, host string, change hosts.Change) error {
	flags := cmd.Flags()
	if err := refuseEmpty(flags, "protect", "protect-rm", "shell-in", "shell-in-rm"); err != nil {
		return err
	}
	if word := ifGiven(flags, "access", flags.GetString); word != nil {
		level, err := policy.ParseAccess(*word)
		if err != nil {
			return err
		}
		change.Access = &level
	}
	change.Confirm = ifGiven(flags, "confirm", flags.GetBool)
	change.Default = ifGiven(flags, "default", flags.GetBool)
	change.IdentityFile = ifGiven(flags, "identity-file", flags.GetString)
	change.DockerCommand = ifGiven(flags, "docker-command", flags.GetString)
	change.TimeoutSeconds = ifGiven(flags, "timeout", flags.GetInt)
	if reflect.ValueOf(change).IsZero() {
		return cli.FlagErrorFunc(cmd, errors.New("nothing to change: give an option, such as --access read"))
	}
	return changeHost(cmd, dockerCLI, host, func(source *hosts.Source) error { return source.Set(host, change) })
}

// changeHost makes a change, and prints what is then in force, which another name of the endpoint may hold down.
func changeHost(cmd *cobra.Command, dockerCLI command.Cli, host string, change func(*hosts.Source) error) error {
	source, err := newSource(cmd, dockerCLI, hosts.Options{})
	if err != nil {
		return err
	}
	if err := change(source); err != nil {
		return err
	}
	set, err := loadHosts(dockerCLI, source)
	if err != nil {
		return err
	}
	for _, server := range control.Servers(source.State) {
		if server.Err == nil && server.ConfigFile != source.Path {
			fmt.Fprintf(dockerCLI.Err(), "WARNING: this does not bind %s, which runs with --config %s; give that flag here too\n",
				plain.Line(cmp.Or(server.Client, "one assistant")), plain.Line(server.ConfigFile))
		}
	}
	if h, err := hosts.Find(set.All, host); err == nil {
		host = strings.TrimSuffix(fmt.Sprintf("%s: %s, %s", host, h.Access, describeLimits(h)), ", ")
	}
	_, err = fmt.Fprintln(dockerCLI.Out(), host)
	return err
}
