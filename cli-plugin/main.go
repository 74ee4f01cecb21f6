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
)

// name has no hyphen, since Docker refuses one in a plugin's name.
const name = "mcpops"

// version is set by the linker.
var version = "dev"

func main() {
	os.Args = slices.Concat(os.Args[:1], asPlugin(os.Args[1:]))
	plugin.Run(newRootCommand, metadata.Metadata{SchemaVersion: "0.1.0", Vendor: "MCP Ops", Version: version})
}

// asPlugin returns the arguments as Docker would pass them: with the plugin's name after
// the global flags. So a run without Docker takes the same path through the framework.
func asPlugin(args []string) []string {
	global := pflag.NewFlagSet(name, pflag.ContinueOnError)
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
	if at < len(args) && (args[at] == name || args[at] == metadata.MetadataSubcommandName) {
		return args
	}
	return slices.Insert(slices.Clone(args), at, name)
}
