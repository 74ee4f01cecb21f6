package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"mcpops/e2e/harness"
)

func TestBothEras(t *testing.T) {
	t.Parallel()
	harness.EachEra(t, func(t *testing.T, protocol string) {
		web := harness.Container(t, harness.Spec{Created: true})
		s := harness.NewUser(t).ServeTo(harness.Client{Protocol: protocol})

		server := s.InitializeResult()
		assert.Equal(t, server.ServerInfo.Version, harness.Version)
		assert.Assert(t, server.Instructions != "")
		assert.Assert(t, server.Capabilities.Tools.ListChanged)
		capabilities, err := json.Marshal(server.Capabilities)
		assert.NilError(t, err)
		harness.Lacks(t, string(capabilities), "logging")

		assert.Assert(t, s.Tools()["docker_start"] != nil)
		s.OK("docker_start", harness.Args{"host": harness.Local, "container": web.Name})
		assert.Equal(t, web.Status(), "running")
		s.Fails("docker_no_such_tool", nil)
		harness.Has(t, s.OK("docker_list_containers", harness.Args{"name": web.Name}), web.Name)
	})
}

func TestToolsArePortable(t *testing.T) {
	t.Parallel()
	u := harness.NewUser(t)
	u.Context("second", harness.Socket(t).URL)
	u.Run("host", "set", "second", "--access", "full")
	tools := u.Serve().Tools()

	for name := range strings.FieldsSeq(`docker_list_hosts docker_list_containers docker_get_logs docker_inspect docker_stats`) {
		assert.Assert(t, tools[name] != nil, name)
		assert.Check(t, tools[name].Annotations.ReadOnlyHint, name)
	}
	for name, destructive := range map[string]bool{"docker_start": false, "docker_stop": true, "docker_restart": true, "docker_rm": true} {
		assert.Assert(t, tools[name] != nil, name)
		hints := tools[name].Annotations
		assert.Check(t, !hints.ReadOnlyHint && hints.DestructiveHint != nil && *hints.DestructiveHint == destructive, name)
	}

	for name, tool := range tools {
		assert.Check(t, regexp.MustCompile(`^[A-Za-z0-9_-]{1,48}$`).MatchString(name), name)
		assert.Check(t, tool.Description != "" && tool.OutputSchema == nil, name)
		// Both hints mean true when they are left out.
		hints := tool.Annotations
		assert.Check(t, hints != nil && hints.OpenWorldHint != nil && (hints.ReadOnlyHint || hints.DestructiveHint != nil), name)
		checkPortableSchema(t, name, tool.InputSchema)
	}
}

// checkPortableSchema holds a schema to what the strictest model APIs accept.
func checkPortableSchema(t *testing.T, path string, value any) {
	t.Helper()
	schema, _ := value.(map[string]any)
	for _, keyword := range []string{"anyOf", "oneOf", "allOf", "$ref"} {
		assert.Check(t, schema[keyword] == nil, "%s has %s", path, keyword)
	}
	switch schema["type"] {
	case "object":
		properties, ok := schema["properties"].(map[string]any)
		assert.Check(t, ok, "%s has no properties", path)
		extra := schema["additionalProperties"]
		assert.Check(t, extra == nil || extra == false, "%s is a free-form map", path)
		for name, property := range properties {
			checkPortableSchema(t, path+"."+name, property)
		}
	case "array":
		checkPortableSchema(t, path+"[]", schema["items"])
	case "string", "integer", "number", "boolean":
	default:
		t.Errorf("%s has the type %v", path, schema["type"])
	}
}

func TestStandaloneUnderAnotherName(t *testing.T) {
	t.Parallel()
	web := harness.Container(t, harness.Spec{Created: true})
	u := harness.NewUser(t)
	renamed := filepath.Join(u.Home, "docker-mcp-ops")
	assert.NilError(t, os.Rename(u.Plugin, renamed))
	u.Env = []string{"HOME=" + u.Home, "PATH=" + t.TempDir()}

	s := u.Connect(harness.Client{}, renamed, "serve")
	harness.Has(t, s.OK("docker_list_containers", harness.Args{"name": web.Name}), web.Name)
}

func TestTypeScriptSDK(t *testing.T) {
	t.Parallel()
	node := harness.Need(t, "node")
	root, err := filepath.Abs("..")
	assert.NilError(t, err)
	tsc := filepath.Join(root, "node_modules", "typescript", "bin", "tsc")
	if _, err := os.Stat(tsc); err != nil {
		harness.Skip(t, "the TypeScript SDK is not installed: run npm ci")
	}
	web := harness.Container(t, harness.Spec{Created: true})
	u := harness.NewUser(t)

	// The output is in a module of its own, beside a link to the packages.
	u.Write("package.json", `{"type": "module"}`)
	assert.NilError(t, os.Symlink(filepath.Join(root, "node_modules"), filepath.Join(u.Home, "node_modules")))
	compiled := u.Exec(node, tsc, "--project", root, "--noCheck", "--noEmit", "false", "--outDir", u.Home)
	assert.Equal(t, compiled.Code, 0, compiled.Stdout)

	out := u.Exec(node, "client.js", harness.Local, web.Name)
	assert.Equal(t, out.Code, 0, out.Stderr)
	assert.Equal(t, web.Status(), "running")
}
