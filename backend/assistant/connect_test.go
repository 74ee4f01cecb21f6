package assistant

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
	"gotest.tools/v3/assert/cmp"
)

// newHome keeps a test away from the real files, and returns options that need no variable.
func newHome(t *testing.T) Options {
	t.Helper()
	home := t.TempDir()
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); strings.Contains(name, "DOCKER_") {
			t.Setenv(name, "")
		}
	}
	for _, name := range []string{"XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "ProgramData", agentVariable} {
		t.Setenv(name, "")
	}
	for _, name := range []string{"HOME", "USERPROFILE", "APPDATA"} {
		t.Setenv(name, home)
	}
	t.Chdir(t.TempDir())
	return Options{Command: "/bin/docker-mcpops", DockerConfigDir: filepath.Join(home, ".docker")}
}

// withFile returns a client and the path of its configuration, which holds content.
func withFile(t *testing.T, name, content string) (Client, string) {
	t.Helper()
	c, err := Lookup(name)
	assert.NilError(t, err)
	path, err := c.Path(false)
	assert.NilError(t, err)
	assert.NilError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	assert.NilError(t, os.WriteFile(path, []byte(content), 0o600))
	return c, path
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	assert.NilError(t, err)
	return string(data)
}

func connect(t *testing.T, c Client, opts Options) *entry {
	t.Helper()
	result, err := c.Connect(opts)
	assert.NilError(t, err)
	e, err := c.readEntry(result.Path)
	assert.NilError(t, err)
	return e
}

func TestEveryClientConnectsOnceAndDisconnects(t *testing.T) {
	opts := newHome(t)
	for _, c := range Clients() {
		result, err := c.Disconnect(false)
		assert.NilError(t, err)
		assert.Assert(t, !result.Changed && !c.Found(), c.Name)
		for _, changed := range []bool{true, false} {
			result, err = c.Connect(opts)
			assert.NilError(t, err)
			assert.Equal(t, result.Changed, changed, c.Name)
		}
		snippet, err := c.Snippet(opts)
		assert.NilError(t, err)
		assert.Equal(t, read(t, result.Path), snippet)
		assert.Assert(t, c.Found() && c.status(false).Connected, c.Name)
		_, err = c.Disconnect(false)
		assert.NilError(t, err)
		assert.Assert(t, !c.status(false).Connected, c.Name)
	}
}

func TestFoldersFollowVariables(t *testing.T) {
	newHome(t)
	folder := t.TempDir()
	for _, row := range [][3]string{
		{"claude-code", "CLAUDE_CONFIG_DIR", ".claude.json"},
		{"codex", "CODEX_HOME", "config.toml"},
		{"gemini", "GEMINI_CLI_HOME", ".gemini/settings.json"},
	} {
		t.Setenv(row[1], folder)
		_, path := withFile(t, row[0], "")
		assert.Equal(t, path, filepath.Join(folder, row[2]))
	}
}

func TestOnlyOurEntryIsTouched(t *testing.T) {
	opts := newHome(t)
	before := "\ufeff// mine\r\n{\r\n\t\"servers\": {\r\n\t\t\"z\": {\"command\": \"<z>\"}, // last\r\n\t},\r\n\t\"n\": 1e400\r\n}"
	c, path := withFile(t, "vscode", before)
	connect(t, c, opts)
	assert.Check(t, cmp.Contains(read(t, path), "// last\r\n\t\t\"mcpops\": {\r\n\t\t\t\"type\": \"stdio\",\r\n"))
	_, err := c.Disconnect(false)
	assert.NilError(t, err)
	assert.Equal(t, read(t, path), before)
}

func TestReconnectingKeepsRestrictionsAndAdditions(t *testing.T) {
	opts := newHome(t)
	t.Setenv("MCP_DOCKER_CONFIG", "wide.json")
	c, path := withFile(t, "cursor", `{"mcpServers": {"mcpops": {"command": "docker", "timeout": 9, /* slow */
		"args": ["mcpops", "serve", "--read-only", "--hosts=a", "--hosts", "b"], "env": {"MCP_DOCKER_CONFIG": "/strict.json", "N": 1}}}}`)
	e := connect(t, c, opts)
	assert.Equal(t, e.Command, opts.Command)
	assert.DeepEqual(t, e.Args, []string{"serve", "--read-only", "--hosts=a", "--hosts", "b"})
	assert.DeepEqual(t, e.Env, map[string]any{"MCP_DOCKER_CONFIG": "/strict.json", "N": 1.0})
	assert.Check(t, cmp.Contains(read(t, path), `"timeout": 9, /* slow */`))

	opts.Context = "nas"
	assert.DeepEqual(t, connect(t, c, opts).Args, []string{"serve", "--read-only", "--hosts", "nas"})
	opts.Context, opts.Flags = "", map[string]string{"read-only": "false", "toolsets": "php"}
	assert.DeepEqual(t, connect(t, c, opts).Args, []string{"serve", "--hosts", "nas", "--toolsets", "php"})
}

func TestNamedHostIsTheOnlyOneServed(t *testing.T) {
	opts := newHome(t)
	c, _ := withFile(t, "gemini", "")
	for _, opts.Host = range []string{"unix:///a.sock", "unix:///b.sock"} {
		e := connect(t, c, opts)
		assert.DeepEqual(t, e.Args, []string{"serve", "--hosts", "default"})
		assert.DeepEqual(t, e.Env, map[string]any{"DOCKER_HOST": opts.Host})
	}
}

func TestAgentSocketIsNeverFixedToOneLogin(t *testing.T) {
	opts := newHome(t)
	t.Setenv(agentVariable, "/tmp/ssh-XXXXabcd/agent.7")
	for name, want := range map[string]any{
		"vscode": "${env:SSH_AUTH_SOCK}", "cursor": "${env:SSH_AUTH_SOCK}", "gemini": "${SSH_AUTH_SOCK}",
		"claude-code": nil, "claude-desktop": nil, "codex": nil,
	} {
		c, _ := withFile(t, name, "")
		assert.Equal(t, connect(t, c, opts).Env[agentVariable], want, name)
	}
	t.Setenv(agentVariable, "/run/user/1000/keyring/ssh")
	c, _ := withFile(t, "claude-desktop", "")
	assert.Equal(t, connect(t, c, opts).Env[agentVariable], "/run/user/1000/keyring/ssh")
}

func TestRefusedFileStaysAsItIs(t *testing.T) {
	opts := newHome(t)
	for _, row := range [][3]string{
		{"cursor", "{\n  \"a\": 1\n  \"b\": 2\n}", "line 3, column 3: invalid character"},
		{"cursor", `{"mcpServers": {}, "mcpServers": {}}`, "line 1, column 20: duplicate key"},
		{"cursor", `{"mcpServers": []}`, "line 1, column 16: expected an object"},
		{"cursor", `[]`, "line 1, column 1: expected an object"},
		{"cursor", `{"mcpServers": {"mcpops": {"args": "serve"}}}`, `line 1, column 36: "args" must be a list`},
		{"cursor", `{"mcpServers": {"mcpops": {"command": "docker", "args": ["-c", "nas", "mcpops", "serve"]}}}`, "first run: docker mcpops disconnect cursor"},
		{"codex", "model = \"a\"\n[broken\n", "line 2, column 8"},
		{"codex", "a = 1\na = 2\n", "line 2, column 1"},
		{"codex", "[[mcp_servers]]\n", "mcp_servers must be a table"},
		{"codex", "\xff\xfea\x00", "not UTF-8"},
		{"codex", "a = " + strings.Repeat("[", 1<<20), "line 1"},
	} {
		c, path := withFile(t, row[0], row[1])
		_, err := c.Connect(opts)
		assert.Check(t, cmp.ErrorContains(err, path+": "))
		assert.Check(t, cmp.ErrorContains(err, row[2]))
		assert.Assert(t, read(t, path) == row[1])
	}
}

func TestLargeFile(t *testing.T) {
	opts := newHome(t)
	var projects strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&projects, "    \"/p/%d\": {\"history\": [%q], \"mcpServers\": {}},\n", i, strings.Repeat("x", 500))
	}
	before := "{\n  \"projects\": {\n" + projects.String() + "    \"/\": {}\n  }"
	c, path := withFile(t, "claude-code", before+"\n}\n")
	assert.Equal(t, connect(t, c, opts).Command, opts.Command)
	assert.Assert(t, strings.HasPrefix(read(t, path), before+",\n  \"mcpServers\": {\n    \"mcpops\""))

	assert.NilError(t, os.Truncate(path, maxFileSize+1))
	_, err := c.Connect(opts)
	assert.ErrorContains(t, err, "larger than the limit of 64 MB")
}

func TestStatuses(t *testing.T) {
	opts := newHome(t)
	withFile(t, "gemini", "{")
	withFile(t, "codex", "[mcp_servers.mcpops]\ncommand = 'x'\nenabled = false\n")
	cursor, _ := withFile(t, "cursor", "")
	opts.Command, _ = os.Executable()
	connect(t, cursor, opts)
	opts.Command, opts.Project = filepath.Join(t.TempDir(), "gone"), true
	connect(t, cursor, opts)

	var got []string
	for _, s := range Statuses() {
		fix, _, _ := strings.Cut(s.Fix, " "+s.Path)
		got = append(got, fmt.Sprintln(s.Client, s.Connected, fix))
	}
	assert.Equal(t, strings.Join(got, ""), "claude-code false \nclaude-desktop false \ncodex true switch it on in\n"+
		"cursor true \ncursor true docker mcpops connect cursor --project\ngemini false correct\nvscode false \n")
}

func TestAConfigUnderTheHomeFolderIsWrittenInFull(t *testing.T) {
	opts := newHome(t)
	home := filepath.Dir(opts.DockerConfigDir)
	t.Setenv("MCP_DOCKER_CONFIG", "~/variable.json")
	opts.Flags = map[string]string{"config": "~/flag.json"}
	c, _ := withFile(t, "cursor", "")
	e := connect(t, c, opts)
	assert.DeepEqual(t, e.Args, []string{"serve", "--config", filepath.Join(home, "flag.json")})
	assert.Equal(t, e.Env["MCP_DOCKER_CONFIG"], filepath.Join(home, "variable.json"))
}

func TestStatusNamesTheEntrysConfig(t *testing.T) {
	newHome(t)
	for keys, want := range map[string]string{
		`"args": ["serve"]`:                        "",
		`"args": ["serve", "--config", "/a.json"]`: "/a.json",
		`"args": ["serve", "--config=/a.json"], "env": {"MCP_DOCKER_CONFIG": "/b.json"}`:    "/a.json",
		`"args": ["serve"], "env": {"MCP_DOCKER_CONFIG": "/b.json", "DOCKER_CONFIG": "/d"}`: "/b.json",
		`"args": ["serve"], "env": {"DOCKER_CONFIG": "/d"}`:                                 "/d/mcpops/config.json",
	} {
		c, _ := withFile(t, "cursor", `{"mcpServers": {"mcpops": {`+keys+`}}}`)
		assert.Equal(t, c.status(false).ConfigFile, absolute(want), keys)
	}
}
