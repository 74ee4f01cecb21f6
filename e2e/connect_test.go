package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"gotest.tools/v3/assert"

	"mcpops/e2e/harness"
)

const cursorConfig = ".cursor/mcp.json"

// startAsCursor runs the entry in Cursor's file with no variables but HOME and its own, so docker is not on the PATH.
func startAsCursor(t *testing.T, u *harness.User) *harness.Session {
	t.Helper()
	entry := harness.JSON[struct {
		MCPServers map[string]struct {
			Command string
			Args    []string
			Env     map[string]string
		}
	}](t, u.Read(cursorConfig)).MCPServers["mcpops"]
	cursor := *u
	cursor.Env = []string{"HOME=" + u.Home}
	for name, value := range entry.Env {
		cursor.Env = append(cursor.Env, name+"="+value)
	}
	return cursor.Connect(harness.Client{}, entry.Command, entry.Args...)
}

func TestConnectedEntryServesWithoutTheUsersEnvironment(t *testing.T) {
	t.Parallel()
	u := harness.NewUser(t)
	web := harness.Container(t, harness.Spec{Name: "web"})
	harness.Has(t, u.Run("connect", "cursor"), "Connected Cursor", u.Plugin+" serve")
	harness.Has(t, startAsCursor(t, u).OK("docker_list_containers", harness.Args{"name": web.Name}), web.Name)

	harness.Has(t, u.Run("connect", "cursor"), "already connected")
	harness.Has(t, u.Run("disconnect", "cursor"), "Disconnected Cursor")
	harness.Lacks(t, u.Read(cursorConfig), "mcpops")
}

func TestConnectNeverWidensUnasked(t *testing.T) {
	t.Parallel()
	u := harness.NewUser(t)
	u.Context("attic", harness.Socket(t).URL)
	u.Context("cellar", harness.Socket(t).URL)
	u.Docker("--context", "attic", "mcpops", "connect", "cursor", "--read-only")
	u.Run("connect", "cursor")

	session := startAsCursor(t, u)
	hosts := session.OK("docker_list_hosts", nil)
	harness.Has(t, hosts, "attic")
	harness.Lacks(t, hosts, "cellar")
	assert.Assert(t, session.Tools()["docker_restart"] == nil)

	u.Run("connect", "cursor", "--read-only=false", "--hosts", "attic,cellar")
	session = startAsCursor(t, u)
	harness.Has(t, session.OK("docker_list_hosts", nil), "attic", "cellar")
	assert.Assert(t, session.Tools()["docker_restart"] != nil)
}

func TestConnectWithHostFlagServesOnlyThatEndpoint(t *testing.T) {
	t.Parallel()
	u := harness.NewUser(t)
	u.Context("cellar", harness.Socket(t).URL)
	named := harness.Socket(t).URL
	u.Docker("-H", named, "mcpops", "connect", "cursor")
	hosts := startAsCursor(t, u).OK("docker_list_hosts", nil)
	harness.Has(t, hosts, named)
	harness.Lacks(t, hosts, "cellar")
}

func TestConnectLeavesTheFileAloneWhenItMust(t *testing.T) {
	t.Parallel()
	u := harness.NewBareUser(t)
	const broken = "{\n  \"mcpServers\": {}\n  \"theme\": \"dark\"\n}\n"
	path := u.Write(cursorConfig, broken)
	harness.Has(t, u.Fails("connect", "cursor"), path+": line 3, column 3", "unchanged")
	harness.Has(t, u.Run("connect", "cursor", "--print", "--read-only"), `"mcpServers"`, `"--read-only"`)
	harness.Has(t, u.Fails("connect", "cursor", "--hosts", "atic"), "atic")
	harness.Has(t, u.Fails("connect", "cursor", "--hosts", ""), "--hosts is empty")
	harness.Has(t, u.Fails("connect", "cursor", "--config", "absent.json"), "absent.json")
	harness.Has(t, u.Fails("connect", "claude"), "claude-code, claude-desktop")
	harness.Has(t, u.Exec("docker", "--context", "default", "mcpops", "connect", "cursor", "--hosts", "a").Stderr, "conflicting options")
	assert.Equal(t, u.Read(cursorConfig), broken)
}

func TestInstallAndUninstall(t *testing.T) {
	t.Parallel()
	u := harness.NewUser(t)
	u.Run("connect", "codex")
	u.Write(u.ConfigFile, `{"version": 1, "servers": {"notes": {"image": "notes"}}}`)
	harness.Has(t, u.Run("uninstall"), "Removed "+u.Plugin, filepath.Dir(u.ConfigFile), "Codex still has an entry", "container: notes\n")
	_, err := os.Lstat(u.Plugin)
	assert.ErrorIs(t, err, os.ErrNotExist)
	assert.Equal(t, u.Read(u.ConfigFile), `{"version": 1, "servers": {"notes": {"image": "notes"}}}`)

	u.Write(cursorConfig, "")
	harness.InOrder(t, u.Exec(harness.Binary(t), "install").Stdout, "Installed "+u.Plugin, harness.Local, "docker mcpops connect cursor")

	// An upgrade neither fails on a running server nor disturbs it.
	session := u.Serve()
	harness.Has(t, u.Exec(harness.Binary(t), "install").Stdout, "Installed")
	harness.Has(t, u.Run("install"), "Installed")
	harness.Has(t, session.OK("docker_list_hosts", nil), harness.Local)
}
