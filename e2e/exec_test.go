package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/docker/docker/api/types/container"
	"gotest.tools/v3/assert"

	"mcpops/e2e/harness"
)

func runProgram(t *testing.T, assistant *harness.Session, c *harness.Instance, args harness.Args, argv ...string) commandResult {
	t.Helper()
	args["container"], args["command"] = c.Name, argv
	return harness.JSON[commandResult](t, assistant.OK("docker_exec", args))
}

func TestExecInAPHPApp(t *testing.T) {
	t.Parallel()
	c, assistant := phpApp(t), harness.NewUser(t).Serve()
	r := runProgram(t, assistant, c, harness.Args{"stdin": "in\n", "env": "API_TOKEN=fig-lantern-ochre"},
		"sh", "-c", `cat; id -un >&2; pwd; echo "$1"; cut -d'"' -f2 .env; printenv API_TOKEN; test -w "$HOME" && exit 127`, "sh", "$a 'b'")
	assert.Equal(t, r.Output, "in\nwww-data\n/var/www/html\n$a 'b'\n***REDACTED***\n***REDACTED***\n")
	assert.Equal(t, *r.ExitCode, 127)
	harness.Has(t, assistant.Fails("docker_exec", harness.Args{"container": c.Name, "command": "composer9"}), `no program "composer9"`)
	harness.Has(t, assistant.Fails("docker_exec", harness.Args{"container": c.Name, "command": "ls -l /tmp"}), `["ls","-l"]`)
}

func TestExecIsStoppedAtItsTimeout(t *testing.T) {
	t.Parallel()
	c := idleBox(t, harness.Busybox)
	r := runProgram(t, shellUser(t).Serve(), c, harness.Args{"timeoutMs": 500}, "sh", "-c", "setsid sleep 300 & sleep 300")
	assert.Assert(t, r.ExitCode == nil && !r.Running, "%+v", r)
	harness.Has(t, r.Note, "was stopped")
	waitUntilAlone(t, c)
}

func TestExecThatTimesOutBeforeItHasStartedNeverRuns(t *testing.T) {
	t.Parallel()
	c, assistant := idleBox(t, harness.Busybox), shellUser(t).Serve()
	for range 3 {
		harness.Has(t, runProgram(t, assistant, c, harness.Args{"timeoutMs": 0}, "sleep", "300").Note, "was stopped")
	}
	runProgram(t, assistant, c, harness.Args{}, "true")
	waitUntilAlone(t, c)
}

func TestExecSaysThatItsConnectionWasCut(t *testing.T) {
	t.Parallel()
	c, link := harness.Container(t, harness.Spec{}), harness.Socket(t)
	assistant, results := fullUserOf(t, link.URL).Serve(), make(chan harness.Result, 1)
	go func() {
		results <- assistant.Call("docker_exec", harness.Args{"container": c.Name, "command": []string{"sh", "-c", "echo started >/proc/1/fd/1; sleep 300"}})
	}()
	c.WaitLog("started")
	link.Cut()
	harness.Has(t, (<-results).Text, "connection", "was cut")
}

func TestExecIsStoppedOnceItsHostIsBack(t *testing.T) {
	t.Parallel()
	c, link := harness.Container(t, harness.Spec{}), harness.Socket(t)
	assistant, results := fullUserOf(t, link.URL).Serve(), make(chan harness.Result, 1)
	go func() {
		results <- assistant.Call("docker_exec", harness.Args{
			"container": c.Name, "timeoutMs": 300_000,
			"command": []string{"sh", "-c", "trap 'echo stopped >/proc/1/fd/1' TERM; echo started >/proc/1/fd/1; sleep 300"},
		})
	}()
	c.WaitLog("started")
	link.Silence()
	harness.Has(t, (<-results).Text, "no answer")
	// The host never hears that the old connections were closed.
	link.Strand()
	harness.Eventually(t, "the host to come back", func() bool {
		return !assistant.Call("docker_list_containers", harness.Args{"name": c.Name}).IsError
	})
	c.WaitLog("stopped")
}

func TestExecWithNoShell(t *testing.T) {
	t.Parallel()
	c := harness.Container(t, harness.Spec{Env: []string{"A=DB_PASSWORD"}, Script: `mkdir /app; echo $A=plum-tractor-violet >/.env; rm /bin/sh; echo ready`})
	c.WaitLog("ready")
	assistant := shellUser(t).Serve()
	assert.Equal(t, runProgram(t, assistant, c, harness.Args{"workingDir": "app"}, "pwd").Output, "/app\n")
	assert.Equal(t, runProgram(t, assistant, c, harness.Args{}, "cut", "-d=", "-f2", ".env").Output, "***REDACTED***\n")
	r := runProgram(t, assistant, c, harness.Args{"timeoutMs": 100}, "sleep", "300")
	assert.Assert(t, r.Running)
	harness.Has(t, r.Note, "still be running")
	harness.Has(t, assistant.Fails("docker_exec", harness.Args{"container": c.Name, "command": "bash"}), `no program "bash"`)
	harness.Has(t, assistant.Fails("docker_exec", harness.Args{"container": c.Name, "command": "pwd", "user": "ghost"}), "ghost")
	harness.Has(t, assistant.Fails("create_terminal_session", harness.Args{"containerId": c.Name}), "no shell", "docker_exec")
}

// From such a folder a shell could raise its own access, or reach other hosts with the user's keys.
func TestAShellNearThePolicyOrTheKeysNeedsFull(t *testing.T) {
	t.Parallel()
	u := harness.NewUser(t)
	u.Run("host", "set", harness.Local, "--shell-in", harness.Prefix(t)+"*")
	link := filepath.Join(harness.TempDir(t), "link")
	assert.NilError(t, os.Symlink(u.Home, link))
	volume := func(name, device string) string {
		name = harness.Name(t, name)
		u.Docker("volume", "create", "--label", harness.Label, "-o", "type=none", "-o", "o=bind", "-o", "device="+device, name)
		t.Cleanup(func() { u.Exec("docker", "volume", "rm", name) })
		return name
	}
	project := filepath.Dir(u.Write("shop/index.php", ""))
	s := u.Serve("--hosts", harness.Local)
	mounting := func(name, source string) harness.Args {
		c := harness.Container(t, harness.Spec{Name: name, Edit: func(_ *container.Config, host *container.HostConfig) { host.Binds = []string{source + ":/mnt:ro"} }})
		return harness.Args{"container": c.Name, "command": []string{"true"}}
	}
	var args harness.Args
	for name, source := range map[string]string{
		"home": u.Home, "state": filepath.Dir(u.ConfigFile), "keys": filepath.Dir(u.Write(".ssh/id", "")), "link": link,
		"volume": volume("home", u.Home), "etc": volume("etc", "/etc"),
	} {
		args = mounting(name, source)
		harness.Has(t, s.Fails("docker_exec", args), "mounts the host's ", "needs full access")
	}
	s.OK("docker_exec", mounting("project", project))
	s.OK("docker_exec", mounting("project-volume", volume("project", project)))
	u.Run("host", "set", harness.Local, "--access", "full")
	s.OK("docker_exec", args)
}
