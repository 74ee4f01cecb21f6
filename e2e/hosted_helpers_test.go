package e2e

import (
	_ "embed"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	h "mcpops/e2e/harness"
)

//go:embed testdata/unruly.cjs
var unrulyScript string

// definitions are hosted servers as the config file has them.
type definitions map[string]h.Args

// define replaces the user's config file, in one step as our own commands do.
func define(t *testing.T, u *h.User, servers definitions) {
	t.Helper()
	config, err := json.Marshal(h.Args{"servers": servers})
	assert.NilError(t, err)
	assert.NilError(t, os.Rename(u.Write(u.ConfigFile+".new", string(config)), u.ConfigFile))
}

func nodeServer(image, script string) h.Args {
	return h.Args{"host": h.Local, "image": image, "command": []string{"node", "-e", script}}
}

func waitForTool(t *testing.T, s *h.Session, name string) {
	t.Helper()
	h.Eventually(t, name+" to be listed", func() bool { return s.Tools()[name] != nil })
}

func waitForNote(t *testing.T, s *h.Session, note string) {
	t.Helper()
	h.Eventually(t, "mcp_list_servers to say "+note, func() bool { return strings.Contains(s.OK("mcp_list_servers", nil), note) })
}

func waitNoneHosted(t *testing.T, u *h.User) {
	t.Helper()
	h.Eventually(t, "the hosted containers to go", func() bool { return len(u.Hosted()) == 0 })
}

func hostedToken(suffix string) string { return "k7Qz" + "91xWm4" + suffix }

func asJSON(t *testing.T, value any) string {
	t.Helper()
	data, err := json.Marshal(value)
	assert.NilError(t, err)
	return string(data)
}
