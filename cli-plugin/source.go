package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/docker/cli/cli-plugins/plugin"
	"github.com/docker/cli/cli/command"
	dockerconfig "github.com/docker/cli/cli/config"
	"github.com/spf13/cobra"

	"mcpops/backend/config"
	"mcpops/backend/hosts"
	"mcpops/backend/plain"
	"mcpops/backend/state"
)

func stateDir() state.Dir { return state.In(dockerconfig.Dir()) }

// addConfigFlag gives a command --config, which [newSource] reads.
func addConfigFlag(cmd *cobra.Command) {
	cmd.Flags().String("config", "", "Config or hosts `file` to use in place of the default (env "+config.EnvFile+")")
}

// newSource completes the options with what Docker's global flags and --config say.
func newSource(cmd *cobra.Command, dockerCLI command.Cli, options hosts.Options) (*hosts.Source, error) {
	if err := refuseEmpty(cmd.Flags(), "config"); err != nil {
		return nil, err
	}
	options.DockerDir, options.Contexts = dockerconfig.Dir(), dockerCLI.ContextStore()
	options.ConfigFile, _ = cmd.Flags().GetString("config") // Empty for a command without the flag.
	if contextName, host := namedEndpoint(cmd); contextName != "" || host != "" {
		options.Named = dockerCLI.CurrentContext()
	}
	options.Login = func(image string) (string, error) {
		return command.RetrieveAuthTokenFromImage(dockerCLI.ConfigFile(), image)
	}
	options.Proxies = func(url string) (env []string) {
		for key, value := range dockerCLI.ConfigFile().ParseProxyConfig(url, nil) {
			env = append(env, key+"="+*value)
		}
		slices.Sort(env)
		return env
	}
	return hosts.NewSource(options)
}

// loadHosts returns the hosts as they are now, and prints what is amiss with them.
func loadHosts(dockerCLI command.Cli, source *hosts.Source) (*hosts.Set, error) {
	set, err := source.Load()
	if err != nil {
		return nil, err
	}
	for _, warning := range set.Warnings {
		fmt.Fprintln(dockerCLI.Err(), "WARNING:", plain.Line(warning))
	}
	return set, nil
}

// namedEndpoint returns what Docker's --context and -H were given.
func namedEndpoint(cmd *cobra.Command) (contextName, host string) {
	global := cmd.Root().Flags()
	if flag := global.Lookup("context"); flag != nil {
		contextName = flag.Value.String()
	}
	if flag := global.Lookup("host"); flag != nil && flag.Changed {
		host = strings.Trim(flag.Value.String(), "[]")
	}
	return contextName, host
}

// completeHosts completes host names, also in a list with commas.
func completeHosts(dockerCLI command.Cli) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if plugin.PersistentPreRunE(cmd, args) != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		source, err := newSource(cmd, dockerCLI, hosts.Options{})
		if err != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		set, err := source.Load()
		if err != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		names := hosts.Names(set.All)
		for i := range names {
			names[i] = typed[:strings.LastIndex(typed, ",")+1] + names[i]
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
}

// firstArgument limits a completion to a command's first argument.
func firstArgument(complete cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return complete(cmd, args, typed)
	}
}

func completeWords(words ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
}
