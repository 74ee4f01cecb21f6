package servers

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"mcpops/backend/assistant"
	"mcpops/backend/config"
	"mcpops/backend/secrets"
)

func importOne(t *testing.T, name, text string) (config.Server, secrets.Stored, error) {
	path := filepath.Join(t.TempDir(), name)
	assert.NilError(t, os.WriteFile(path, []byte(text), 0o600))
	entries, err := assistant.Others(path)
	assert.NilError(t, err)
	c, err := convert(entries[0], true)
	if err != nil {
		return config.Server{}, nil, err
	}
	stored := secrets.Stored{}
	server, err := c.apply(config.Server{}, stored)
	return server, stored, err
}

func TestImportDockerRun(t *testing.T) {
	server, stored, err := importOne(t, "c.json", `{"servers": {"a": {"command": "docker", "env": {"TOKEN": "abc", "UNUSED": "x", "REF": "${OTHER}"},
		"args": ["run", "-i", "--rm", "-e", "TOKEN", "-e", "REF", "--env=PASSED", "--mount", "type=bind,src=/srv,dst=/d,ro", "img:1", "stdio", "-v"]}}}`)
	assert.NilError(t, err)
	assert.DeepEqual(t, server, config.Server{
		Image: "img:1", Command: []string{"stdio", "-v"}, Mounts: []string{"/srv:/d:ro"},
		Env: []string{"PASSED=${env:PASSED}", "REF=${env:OTHER}", "TOKEN"},
	})
	assert.DeepEqual(t, stored, secrets.Stored{"TOKEN": "abc"})
}

func TestImportCodex(t *testing.T) {
	server, _, err := importOne(t, "c.toml", "[mcp_servers.a]\nurl = 'https://h/mcp'\nbearer_token_env_var = 'T'\nenabled = false\nenabled_tools = ['x']\n")
	assert.NilError(t, err)
	assert.DeepEqual(t, server, config.Server{URL: "https://h/mcp", Headers: []string{"Authorization=Bearer ${env:T}"}, Disabled: true, Tools: []string{"x"}})
}

func TestImportLeaves(t *testing.T) {
	for entry, want := range map[string]string{
		`"command": "uvx", "args": ["x"]`:                                              "it runs uvx",
		`"command": "cmd", "args": ["/c", "npx", "-y", "p", "C:\\Users"]`:              "path on this machine",
		`"command": "npx", "args": ["-p", "a", "b"]`:                                   "more than a package",
		`"command": "npx", "args": ["p"], "env": {"DB": "pg://localhost:5432/x"}`:      "localhost",
		`"command": "npx", "args": ["p"], "env": {"K": "${input:key}"}`:                "only the assistant",
		`"command": "npx", "args": ["p"], "cwd": "/x"`:                                 "cwd",
		`"command": "npx", "args": ["p", "--token=abcdef123456"]`:                      "holds a secret",
		`"command": "npx", "args": "p"`:                                                "wrong type",
		`"command": "docker", "args": ["run", "--privileged", "i"]`:                    "--privileged",
		`"command": "docker", "args": ["run", "-v", "/var/run/d.sock:/d.sock", "i"]`:   "control of the host",
		`"command": "docker", "args": ["run", "-v", "/etc:/host", "i"]`:                "control of the host",
		`"command": "docker", "args": ["run", "-v", "//./pipe/docker_engine:/d", "i"]`: "control of the host",
		`"command": "/bin/docker-mcp-ops", "args": ["serve"]`:                          "MCP Ops itself",
	} {
		_, _, err := importOne(t, "c.json", `{"mcpServers": {"a": {`+entry+`}}}`)
		assert.ErrorContains(t, err, want)
	}
}

func TestSecretsInCommandsAndURLs(t *testing.T) {
	key := strings.Repeat("aB3", 10)
	for _, c := range []Change{
		{Command: []string{"pkg", "postgres://app:" + key + "@db/x"}},
		{Command: []string{"pkg", key}, Env: []string{"API_KEY=" + key}},
		{Command: []string{"pkg", "${env:X}"}},
		{URL: new("https://h/s/" + key + "/mcp")},
	} {
		_, err := c.apply(config.Server{}, secrets.Stored{})
		assert.Assert(t, err != nil && !strings.Contains(err.Error(), key), "%+v: %v", c, err)
	}
	for _, c := range []Change{
		{Command: []string{"sh", "-c", `exec server --token "$TOKEN" "$DB_URL"`}},
		{Command: []string{"@modelcontextprotocol/server-everything@2025.9.25", "streamableHttp", "--token-file", "/run/t"}},
		{URL: new("https://mcp.example.com/modelcontextprotocol-servers-v2/mcp?read_only=true")},
	} {
		_, err := c.apply(config.Server{}, secrets.Stored{})
		assert.NilError(t, err)
	}
}

func TestValueWithReferenceAndSecretIsStored(t *testing.T) {
	stored := secrets.Stored{}
	server, err := Change{Image: new("i"), Env: []string{"DB=pg://u:p@${env:H}/x"}}.apply(config.Server{}, stored)
	assert.NilError(t, err)
	assert.DeepEqual(t, server.Env, []string{"DB"})
	assert.Equal(t, stored["DB"], "pg://u:p@${env:H}/x")
}

func TestEnvFileErrorQuotesNoValue(t *testing.T) {
	path := filepath.Join(t.TempDir(), "env")
	assert.NilError(t, os.WriteFile(path, []byte("A=1\nexport B=hidden\n"), 0o600))
	_, err := ReadEnv([]string{path}, nil)
	assert.ErrorContains(t, err, "line 2")
	assert.Assert(t, !strings.Contains(err.Error(), "hidden"))
}
