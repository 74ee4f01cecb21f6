// Package identity says which plugin this is, and tells Docker so at once.
//
// Docker runs a plugin for its metadata before each real run, and for its own help and completion.
// Most of such a run would go to initialising libraries that it does not use. Go initialises a
// package soon after its imports, so one that imports next to nothing can answer before them.
// If a later Go chose another order, the answer would be the same, only slower.
package identity

import (
	"os"
	"strconv"
)

const (
	// Name has no hyphen, since Docker refuses one in a plugin's name.
	Name = "mcpops"
	// Summary is the plugin's line in Docker's help.
	Summary = "Let AI assistants operate Docker, within your limits"
)

// Version is set by the linker.
var Version = "dev"

func init() { //nolint:gochecknoinits // Running before main is the point.
	if len(os.Args) != 2 || os.Args[1] != "docker-cli-plugin-metadata" {
		return
	}
	metadata := `{"SchemaVersion":"0.1.0","Vendor":"MCP Ops","Version":` + strconv.Quote(Version) + `,"ShortDescription":"` + Summary + `"}`
	if _, err := os.Stdout.WriteString(metadata + "\n"); err != nil {
		os.Exit(1)
	}
	os.Exit(0)
}
