// Command docker-mcpops is the Docker CLI plugin of MCP Ops. It also runs alone, under any file name.
package main

import (
	"io"
	"os"
	"slices"

	"github.com/docker/cli/cli-plugins/metadata"
	"github.com/docker/cli/cli-plugins/plugin"
	"github.com/docker/cli/cli/flags"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpops/cli-plugin/identity"
)

func main() {
	os.Args = slices.Concat(os.Args[:1], asPlugin(os.Args[1:]))
	// A request for the metadata has been answered by now: see identity.
	plugin.Run(newRootCommand, metadata.Metadata{Version: identity.Version})
}

// asPlugin returns the arguments as Docker would pass them: with the plugin's name after
// the global flags. So a run without Docker takes the same path through the framework.
func asPlugin(args []string) []string {
	global := pflag.NewFlagSet(identity.Name, pflag.ContinueOnError)
	global.SetInterspersed(false)
	global.SetOutput(io.Discard)
	flags.NewClientOptions().InstallFlags(global)
	at := 0
	if global.Parse(args) == nil {
		at = len(args) - global.NArg()
	}
	if at < len(args) && slices.Contains([]string{"help", cobra.ShellCompRequestCmd, cobra.ShellCompNoDescRequestCmd}, args[at]) {
		at++
	}
	if at < len(args) && args[at] == identity.Name {
		return args
	}
	return slices.Insert(slices.Clone(args), at, identity.Name)
}
