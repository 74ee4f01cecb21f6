package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"gotest.tools/v3/assert"

	"mcpops/backend/servers"
	"mcpops/e2e/harness"
)

// offlineUser has an engine that does not exist, which defining servers must not need.
func offlineUser(t *testing.T) (u *harness.User, secretsFile string) {
	u = harness.NewUserOf(t, "unix://"+filepath.Join(harness.TempDir(t), "none.sock"))
	return u, filepath.Join(filepath.Dir(u.ConfigFile), "secrets.json")
}

func inspectServer(t *testing.T, u *harness.User, name string) servers.View {
	return harness.JSON[[]servers.View](t, u.Run("server", "inspect", name))[0]
}

func TestServerCommandsKeepSecretsApart(t *testing.T) {
	t.Parallel()
	u, secretsFile := offlineUser(t)
	first, second := "first-"+strings.Repeat("a1", 8), "second-"+strings.Repeat("b2", 8)
	u.Env = append(u.Env, "API_TOKEN="+first)
	envFile := u.Write("app.env", "\ufeff# comment\r\nMODE=old\r\nOTHER="+second+"\r\n")

	harness.Has(t, u.Run("server", "add", "gh", "--env-file", envFile, "-e", "API_TOKEN", "-e", "MODE=${env:MODE}", "--", "@scope/pkg", "--flag"),
		"docker mcpops server test gh")
	u.Run("server", "update", "gh", "--memory", "256m", "--env-rm", "OTHER")
	harness.Lacks(t, u.Read(u.ConfigFile)+u.Run("server", "inspect", "gh"), first, second)
	harness.Has(t, u.Read(secretsFile), first)
	harness.Lacks(t, u.Read(secretsFile), second, "old")
	info, err := os.Stat(secretsFile)
	assert.NilError(t, err)
	assert.Equal(t, info.Mode().Perm(), os.FileMode(0o600))

	view := inspectServer(t, u, "gh")
	assert.DeepEqual(t, view.Env, []servers.Value{{Name: "MODE", Value: "${env:MODE}"}, {Name: "API_TOKEN", Stored: true}})
	assert.DeepEqual(t, view.Command, []string{"@scope/pkg", "--flag"})
	assert.Equal(t, view.Host+" "+view.Image+" "+view.Memory, harness.Local+" node:20-slim 256m")

	u.Run("server", "disable", "gh")
	harness.Has(t, harness.Line(t, u.Run("server", "ls"), "gh"), "not running, disabled", "@scope/pkg")
	u.Run("server", "enable", "gh")
	assert.Assert(t, inspectServer(t, u, "gh").Enabled)
	harness.Has(t, u.Docker("__complete", "mcpops", "server", "rm", ""), "gh\n")

	harness.Has(t, u.Fails("server", "rm", "ghx", "gh"), `no server "ghx"`)
	assert.Equal(t, strings.TrimSpace(u.Run("server", "ls", "-q")), "")
	harness.Lacks(t, u.Read(secretsFile), first)
}

func TestServerCommandsRefuseAndChangeNothing(t *testing.T) {
	t.Parallel()
	u, secretsFile := offlineUser(t)
	secret := "hunter" + strings.Repeat("Z9", 12)
	u.Run("server", "add", "one", "-e", "API_KEY=kept-value", "--", "pkg")
	before := u.Read(u.ConfigFile) + u.Read(secretsFile)
	for line, want := range map[string]string{
		"add one -e API_KEY=SECRET -- pkg": "already a server",
		"add a__b -- pkg":                  "cannot name a server",
		"add two pkg":                      "put -- before",
		"add two -e API_KEY=SECRET --keep-running -- pkg":   "needs the transport sse or http",
		"add two -e NOT_SET_ANYWHERE -- pkg":                "NOT_SET_ANYWHERE is not set",
		"add two -e SECRET -- pkg":                          "is not set",
		"add two --host nowhere -- pkg":                     `no host "nowhere"`,
		"add two -- pkg --api-key SECRET":                   "word 3 of the command holds a secret",
		"add two --url https://example.test/mcp?key=SECRET": "send it in a header",
		"update one -e API_KEY=SECRET --memory lots":        "memory must be",
	} {
		said := u.Fails(strings.Fields("server " + strings.ReplaceAll(line, "SECRET", secret))...)
		harness.Has(t, said, want)
		harness.Lacks(t, said, secret)
	}
	assert.Equal(t, u.Read(u.ConfigFile)+u.Read(secretsFile), before)
}

func TestServerCommandsAtOnce(t *testing.T) {
	t.Parallel()
	u, secretsFile := offlineUser(t)
	var group sync.WaitGroup
	for i := range 5 {
		group.Go(func() {
			assert.Check(t, u.Command("docker", "mcpops", "server", "add", fmt.Sprint("s", i), "-e", fmt.Sprint("KEY=value-", i), "--", "pkg").Run())
		})
	}
	group.Wait()
	assert.Equal(t, len(strings.Fields(u.Run("server", "ls", "-q"))), 5)
	harness.Has(t, u.Read(secretsFile), "value-0", "value-1", "value-2", "value-3", "value-4")
}

func TestServerCommandsImport(t *testing.T) {
	t.Parallel()
	u, secretsFile := offlineUser(t)
	secret := "import-" + strings.Repeat("c3", 8)
	text := strings.ReplaceAll(`{"mcpServers": {
	  "My Notes": {"command": "npx", "args": ["-y", "@scope/notes@1.2.3"], "env": {"NOTES_TOKEN": "SECRET"}},
	  "remote": {"url": "https://example.test/sse", "headers": {"Authorization": "Bearer SECRET"}}, // a comment
	  "files": {"command": "npx", "args": ["-y", "@scope/files", "/home/me"]},
	}}`, "SECRET", secret)
	path := u.Write(".cursor/mcp.json", text)
	u.Run("connect", "cursor")
	text = u.Read(path)

	said := u.Run("server", "import", "cursor")
	harness.Has(t, harness.Line(t, said, "My Notes"), "added as my-notes")
	harness.Has(t, harness.Line(t, said, "files"), "left: argument 1 is a path")
	harness.Has(t, said, "left: it is MCP Ops itself")
	assert.Equal(t, inspectServer(t, u, "remote").Transport, "sse")
	harness.Lacks(t, said+u.Read(u.ConfigFile), secret)
	assert.Equal(t, strings.Count(u.Read(secretsFile), secret), 2)
	assert.Equal(t, u.Read(path), text)
	harness.Has(t, u.Fails("server", "import", path), "nothing was imported")
}

func TestServerCommandsRunAServer(t *testing.T) {
	t.Parallel()
	u := harness.NewUser(t)
	image := u.UseNPM()
	u.Run("server", "add", "notes", "--image", image, "--tools", "read_graph", "--", harness.Memory)
	said := u.Run("server", "test", "notes")
	harness.Has(t, said, "notes__read_graph", "Tools offered: 1 of")
	harness.Has(t, harness.Line(t, said, "notes__create_entities"), "withheld")
	assert.Equal(t, inspectServer(t, u, "notes").State, "not running")

	secret := "logged-" + strings.Repeat("d4", 8)
	u.Run("server", "add", "broken", "--image", image, "-e", "API_KEY="+secret, "--",
		"sh", "-c", `printf '\033[31mrejected %s\n' "$API_KEY" >&2; exit 3`)
	for _, said := range []string{u.Fails("server", "test", "broken"), u.Run("server", "logs", "broken")} {
		harness.Has(t, said, "rejected ***REDACTED***")
		harness.Lacks(t, said, secret, "\x1b")
	}
	harness.Has(t, harness.Line(t, u.Run("server", "ls"), "broken"), "exited (3)")
	u.Run("server", "stop", "broken")
	assert.Equal(t, inspectServer(t, u, "broken").State, "not running")
	u.Run("server", "prune")

	files := func(pattern string) []string {
		found, err := filepath.Glob(filepath.Join(filepath.Dir(u.ConfigFile), pattern))
		assert.NilError(t, err)
		return found
	}
	assert.Equal(t, len(files("sandbox/*/logs/broken.*")), 1)
	u.Run("server", "rm", "broken")
	assert.Equal(t, len(files("sandbox/*/logs/broken.*")), 0)

	u.Run("host", "set", harness.Local, "--access", "off")
	harness.Has(t, u.Try("server", "rm", "notes").Stderr, "containers of notes may remain", "is off")
}

func TestServerCommandsPinTheHostOfAServerThatLosesItsURL(t *testing.T) {
	t.Parallel()
	u, _ := offlineUser(t)
	u.Run("server", "add", "one", "--url", "https://example.test/mcp")
	u.Run("server", "update", "one", "--url", "", "--", "pkg")
	harness.Has(t, u.Read(u.ConfigFile), `"host": "`+harness.Local+`"`)
}
