package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/docker/cli/cli/command"
	"github.com/docker/cli/cli/config"
	"github.com/spf13/cobra"

	"mcpops/backend/assistant"
	"mcpops/backend/install"
	"mcpops/backend/plain"
)

func newConnectCommand(dockerCLI command.Cli) *cobra.Command {
	var (
		opts      assistant.Options
		serve     serveOptions
		printOnly bool
	)
	cmd := &cobra.Command{
		Use:   "connect [OPTIONS] CLIENT",
		Short: "Add MCP Ops to an assistant",
		Long: "Add MCP Ops to an assistant: " + strings.Join(assistant.Names(), ", ") + ".\n\n" +
			"Only the entry named mcpops is changed. Connecting again keeps the options that you do not name.",
		Example: `  docker mcpops connect claude-code
  docker mcpops connect cursor --read-only --hosts nas
  docker mcpops connect cursor --read-only=false
  docker mcpops connect vscode --print`,
		Args:              oneClient,
		ValidArgsFunction: completeClient,
		RunE: func(cmd *cobra.Command, args []string) error {
			client, err := assistant.Lookup(args[0])
			if err != nil {
				return err
			}
			if err := readServeFlags(cmd, &opts); err != nil {
				return err
			}
			if len(opts.Flags) > 0 || opts.Context != "" {
				if err := tryServe(cmd, dockerCLI, serve); err != nil {
					return err
				}
			}
			return runConnect(dockerCLI, client, opts, printOnly)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&printOnly, "print", false, "Print the entry and change no file")
	flags.BoolVar(&opts.Project, "project", false, "Connect for the project in this folder only")
	serve.addFlags(cmd, dockerCLI)
	return cmd
}

// readServeFlags collects the flags that were given for serve, ours and Docker's own.
func readServeFlags(cmd *cobra.Command, opts *assistant.Options) error {
	opts.Flags = map[string]string{}
	for _, name := range []string{"read-only", "no-redact", "config", "hosts", "toolsets"} {
		if flag := cmd.Flag(name); flag.Changed {
			opts.Flags[name] = flagText(flag)
		}
	}

	opts.Context, opts.Host = namedEndpoint(cmd)
	if cmd.Flags().Changed("hosts") && opts.Context+opts.Host != "" {
		return errors.New("conflicting options: name hosts with --hosts, or with docker's --context or --host, not both")
	}
	for _, name := range []string{"tls", "tlsverify", "tlscacert", "tlscert", "tlskey"} {
		if cmd.Root().Flags().Changed(name) {
			return fmt.Errorf("--%s cannot be passed on to an assistant: put it in a context with 'docker context create', and connect with --hosts NAME", name)
		}
	}
	return nil
}

// tryServe finds a wrong flag now. An assistant would only say that the server did not start.
func tryServe(cmd *cobra.Command, dockerCLI command.Cli, options serveOptions) error {
	runner, source, err := options.newRunner(cmd, dockerCLI)
	if err != nil {
		return err
	}
	defer runner.Close()
	_, err = loadHosts(dockerCLI, source)
	return err
}

func runConnect(dockerCLI command.Cli, client assistant.Client, opts assistant.Options, printOnly bool) error {
	path, installed, err := install.Command(config.Dir())
	if err != nil {
		return err
	}
	opts.Command, opts.DockerConfigDir = path, config.Dir()
	out := dockerCLI.Out()
	if printOnly {
		snippet, err := client.Snippet(opts)
		if err != nil {
			return err
		}
		_, err = fmt.Fprint(out, snippet)
		return err
	}

	result, err := client.Connect(opts)
	if err != nil {
		return err
	}
	if result.Changed {
		fmt.Fprintf(out, "Connected %s in %s\n", client.Title, result.Path)
	} else {
		fmt.Fprintf(out, "%s is already connected in %s\n", client.Title, result.Path)
	}
	fmt.Fprint(out, "  runs:")
	for _, word := range result.Command {
		fmt.Fprint(out, " ", plain.ShellWord(plain.Line(word)))
	}
	fmt.Fprintln(out)
	if len(result.Added) > 0 {
		fmt.Fprintln(out, "  sets:", strings.Join(result.Added, ", "))
	}
	for _, note := range result.Notes {
		fmt.Fprintln(out, note)
	}
	if !installed {
		fmt.Fprintln(out, "If this binary moves, connect again.")
	}
	if result.Changed {
		fmt.Fprintf(out, "Restart %s to load it.\n", client.Title)
	}
	return nil
}

func oneClient(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("'%s' requires 1 argument, one of: %s", cmd.CommandPath(), strings.Join(assistant.Names(), ", "))
	}
	return nil
}

func completeClient(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var names []cobra.Completion
	if len(args) == 0 {
		for _, client := range assistant.Clients() {
			names = append(names, cobra.CompletionWithDesc(client.Name, client.Title))
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
