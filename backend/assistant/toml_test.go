package assistant

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
	"gotest.tools/v3/assert/cmp"
)

func TestTOMLEntryIsUpdatedInEveryForm(t *testing.T) {
	opts := newHome(t)
	opts.Command = `C:\it's "here"\docker-mcpops.exe`
	t.Setenv("DOCKER_CONTEXT", "nas")
	const args = `args = ["serve", "--read-only"]`
	for before, disconnected := range map[string]string{
		"[mcp_servers.mcpops]\ncommand = 'old'\n" + args + "\n# mine\n[x]\n[mcp_servers.mcpops.env]\nA = 'b'\n":       "# mine\n[x]\n",
		"[ 'mcp_servers' . \"mcp\\u006fps\" ]\n  \"command\"='''\nold'''\n  " + args + "\n  env = {A = 'b'}":          "",
		"[mcp_servers]\nmcpops = { command = 'old', " + args + ", env = { A = 'b' } }\nz.command = 'z'\n":             "[mcp_servers]\nz.command = 'z'\n",
		"[mcp_servers]\nmcpops.env.A = 'b'\nz.command = 'z'\nmcpops." + args + "\n":                                   "[mcp_servers]\nz.command = 'z'\n",
		"mcp_servers.mcpops." + args + "\nmcp_servers.mcpops.env.A = 'b'\n[x]\n":                                      "[x]\n",
		"mcp_servers = { z = {}, mcpops = { " + args + ", env.A = 'b' } } # mine\n":                                   "mcp_servers = { z = {} } # mine\n",
		"[mcp_servers.mcpops]\n" + args + "\nenv.A = 'b'\n[mcp_servers.mcpops.tools.x]\nk = 1\n[mcp_servers.mcpops2]": "[mcp_servers.mcpops2]",
	} {
		c, path := withFile(t, "codex", before)
		assert.DeepEqual(t, connect(t, c, opts), &entry{
			Command: opts.Command, Args: []string{"serve", "--read-only"},
			Env: map[string]any{"A": "b", "DOCKER_CONTEXT": "nas"}, EnvVars: []any{agentVariable},
		})
		_, err := c.Disconnect(false)
		assert.NilError(t, err)
		assert.Equal(t, read(t, path), disconnected)
	}
}

func TestTOMLListKeepsItsComments(t *testing.T) {
	opts := newHome(t)
	opts.Flags = map[string]string{"read-only": "true"}
	c, path := withFile(t, "codex", "[mcp_servers.mcpops]\r\nargs = [ # first\r\n  'serve', # second\r\n  # '--no-redact',\r\n] # last\r\n")
	assert.DeepEqual(t, connect(t, c, opts).Args, []string{"serve", "--read-only"})
	assert.Assert(t, cmp.Contains(read(t, path), "args = [\r\n  # first\r\n  # second\r\n  # '--no-redact',\r\n  'serve', '--read-only'] # last\r\n"))
}

func randomTOML(r *rand.Rand) string {
	lines := []string{
		"# [mcp_servers.mcpops] %d", "k%d = nan # note", "\n  k%d = 2001-02-03T04:05:06Z",
		"k%d = \"\"\"\n[mcp_servers.mcpops]\ncommand = 'no'\n\"\"\"", "k%d = [\n  [1], # note\n  { a = '}' },\n]",
		"[mcp_servers.s%d]", "[\"mcp_servers.mcpops\".t%d]", "[[list]] # %d", "[mcp_servers.MCPOps.t%d]",
	}
	text := []string{
		"", "", "\ufeff# marked\n", "mcp_servers.z.command = 'z'\n", "[mcp_servers]\n",
		"mcp_servers = {}\n", "mcp_servers = { z = { command = 'z' } } # note\n",
	}[r.IntN(7)]
	inline := strings.Contains(text, "{")
	for i := range r.IntN(8) {
		if line := lines[r.IntN(len(lines))]; !inline || !strings.HasPrefix(line, "[mcp_servers") {
			text += fmt.Sprintf(line, i) + "\n"
		}
	}
	return strings.ReplaceAll(text, "\n", []string{"\n", "\r\n"}[r.IntN(2)])
}

func TestTOMLConnectThenDisconnectGivesTheFileBack(t *testing.T) {
	opts := newHome(t)
	t.Setenv("DOCKER_CONTEXT", "nas")
	c, _ := withFile(t, "codex", "")
	r := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		before := randomTOML(r)
		doc, err := c.parse([]byte(before))
		assert.NilError(t, err, before)
		assert.NilError(t, c.writeEntry(doc, opts, &Result{}), before)
		e, err := doc.entry()
		assert.NilError(t, err)
		assert.Check(t, cmp.DeepEqual(e.Args, []string{"serve"}))
		assert.NilError(t, doc.remove(), before)
		assert.Equal(t, string(doc.bytes()), before)
	}
}

func TestTOMLEditThatReachesFurtherIsRefused(t *testing.T) {
	doc, err := parseTOML([]byte("a = 1\n"), []string{"mcp_servers", EntryName})
	assert.NilError(t, err)
	assert.ErrorContains(t, doc.accept("[mcp_servers.mcpops]\na = 1\n"), "cannot be edited safely")
	assert.Equal(t, string(doc.bytes()), "a = 1\n")
}
