package e2e

import (
	_ "embed" // for the counting server
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"gotest.tools/v3/assert"

	h "mcpops/e2e/harness"
)

//go:embed testdata/counter.sh
var counterScript string

func addCounter(t *testing.T, u *h.User, host, image string) {
	t.Helper()
	u.Run("server", "add", "box", "--host", host, "--image", image, "--network", "none", "--", "sh", "-c", counterScript)
}

// removeHosted is for a test that fails, and so may leave containers.
func removeHosted(t *testing.T, u *h.User) {
	t.Cleanup(func() {
		for _, c := range u.Hosted() {
			u.Exec("docker", "rm", "-f", c.ID)
		}
	})
}

func TestEngineRestartsUnderAServer(t *testing.T) {
	t.Parallel()
	engine := h.OwnEngine(t)
	u := h.NewUserOf(t, engine.URL)
	u.Run("host", "set", h.Local, "--access", "full", "--timeout", "60")
	u.Docker("run", "-d", "--name", "web", "--network", "none", "--restart", "always", "--stop-signal", "KILL", engine.Busybox, "sleep", "3600")
	addCounter(t, u, h.Local, engine.Busybox)
	var waiting atomic.Bool
	s := u.ServeTo(h.Client{Progress: func(p *mcp.ProgressNotificationParams) {
		if p.ProgressToken == "docker_wait" {
			waiting.Store(true)
		}
	}})
	assert.Equal(t, s.OK("box__count", nil), "1")
	term := openTerminal(t, s, h.Args{"containerId": "web"})
	waited := make(chan h.Result, 1)
	go func() {
		waited <- s.Call("docker_wait", h.Args{"container": "web", "until": "log", "pattern": "never", "timeoutSeconds": 600})
	}()
	h.Eventually(t, "the wait to begin", waiting.Load)
	term.start("echo ran >>/runs; echo go; sleep 300")

	engine.Restart()
	// It sees either the container or the engine go first.
	ended := <-waited
	assert.Assert(t, ended.Err == nil && (ended.IsError || strings.Contains(ended.Text, "exit")), ended.Text)
	h.Has(t, term.refusal(), "has ended")
	h.Has(t, s.OK("docker_list_containers", nil), "web")
	assert.Equal(t, openTerminal(t, s, h.Args{"containerId": "web"}).run("cat /runs", 0), "ran\n")
	assert.Equal(t, s.OK("box__count", nil), "1")
	assert.NilError(t, s.Close())
	h.Eventually(t, "only web to be left", func() bool { return u.Docker("ps", "-a", "--format", "{{.Names}}") == "web\n" })
}

func TestConnectionsAreLostWhileTheHostStaysUp(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"tls stranded", "ssh stranded", "ssh killed"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c, u := idleBox(t, h.Busybox), h.NewUser(t)
			var link *h.Link
			var ssh *h.SSHHost
			if strings.HasPrefix(name, "ssh") {
				ssh = u.SSHContext("far")
				link = ssh.Link
			} else {
				tls := h.TLS(t)
				u.Context("far", tls.Endpoint())
				link = tls.Link
			}
			u.Run("host", "set", "far", "--access", "full", "--timeout", "10")
			addCounter(t, u, "far", h.Busybox.Ref(t))
			removeHosted(t, u)
			s := u.Serve()
			assert.Equal(t, s.OK("box__count", nil), "1")
			term := openTerminal(t, s, h.Args{"host": "far", "containerId": c.Name})

			if strings.HasSuffix(name, "killed") {
				h.Need(t, "pgrep")
				assert.Assert(t, ssh.Server.KillConnections() > 0)
			} else {
				link.Strand()
			}
			var calls sync.WaitGroup
			var counted, listed h.Result
			calls.Go(func() { counted = s.Call("box__count", nil) })
			calls.Go(func() { listed = s.Call("docker_list_containers", h.Args{"host": "far", "name": c.Name}) })
			calls.Wait()
			h.Has(t, listed.Text, c.Name)
			h.Has(t, term.refusal(), "has ended", "was cut")
			openTerminal(t, s, h.Args{"host": "far", "containerId": c.Name}).run("true", 0)
			// A cut may be noticed before the call is made.
			if counted.IsError {
				h.Has(t, counted.Text, "was cut")
				counted = s.Call("box__count", nil)
			}
			assert.Equal(t, counted.Text, "1")

			assert.NilError(t, s.Close())
			link.Cut() // The host gives up on its ends too.
			waitUntilAlone(t, c)
			waitNoneHosted(t, u)
		})
	}
}

func TestAFullDiskRefusesEveryChangeAndLosesNothing(t *testing.T) {
	t.Parallel()
	c, u := h.Container(t, h.Spec{}), h.NewUser(t)
	folder := filepath.Dir(u.ConfigFile)
	fill := h.SmallDisk(t, folder)
	u.Run("host", "set", h.Local, "--access", "full")
	addCounter(t, u, h.Local, h.Busybox.Ref(t))
	removeHosted(t, u)
	u.Run("server", "update", "box", "-e", "KEY=kept-value")
	s := u.Serve()
	assert.Equal(t, s.OK("box__count", nil), "1")
	term := openTerminal(t, s, h.Args{"containerId": c.Name})
	files := func() string { return u.Read(u.ConfigFile) + u.Read(filepath.Join(folder, "secrets.json")) }
	before := files()

	free := fill()
	h.Eventually(t, "the log's last block to fill", func() bool {
		s.OK("docker_inspect", h.Args{"container": c.Name})
		return strings.Contains(s.Stderr(), "missing from the audit log")
	})
	for tool, args := range map[string]h.Args{
		"docker_stop":             {"host": h.Local, "container": c.Name},
		"docker_exec":             {"host": h.Local, "container": c.Name, "command": []string{"touch", "/ran"}},
		"create_terminal_session": {"containerId": c.Name},
		"session_exec":            {"sessionId": term.SessionID, "command": "touch /ran"},
		"box__count":              nil,
	} {
		h.Has(t, s.Fails(tool, args), "cannot be audited", "no space left")
	}
	h.Has(t, u.Fails("host", "set", h.Local, "--confirm"), u.ConfigFile+", so it is unchanged: no space left")
	h.Has(t, u.Fails("server", "update", "box", "-e", "KEY=other", "-e", "MORE=other"), "unchanged: no space left")
	h.Has(t, h.Line(t, u.Fails("doctor"), "audit log"), "FAIL", "no space left")
	u.Serve().OK("docker_inspect", h.Args{"container": c.Name})
	assert.Equal(t, files(), before)
	assert.Equal(t, len(copiesIn(folder)), 0)

	free()
	term.run("test ! -e /ran", 0)
	assert.Equal(t, s.OK("box__count", nil), "2")
	last := auditLog(t, u, "-n", "2")
	assert.Equal(t, last[0].Tool+" "+last[0].Outcome+" "+last[1].Tool+" "+last[1].Outcome, "session_exec ok box__count ok")
}

// copiesIn returns the files that are being written in a folder, or were when their writer was killed.
func copiesIn(folder string) []string {
	copies, _ := filepath.Glob(filepath.Join(folder, ".tmp-*"))
	return copies
}

// killWhileWriting runs a command, and reports whether it could be killed in the midst of replacing a file.
func killWhileWriting(t *testing.T, u *h.User, path string, args ...string) bool {
	t.Helper()
	writing := func() bool {
		return slices.ContainsFunc(copiesIn(filepath.Dir(path)), func(name string) bool { return strings.Contains(name, ".tmp-"+filepath.Base(path)) })
	}
	cmd := u.Command(u.Plugin, args...)
	assert.NilError(t, cmd.Start())
	var ended atomic.Bool
	var watcher sync.WaitGroup
	watcher.Go(func() {
		for !ended.Load() && !writing() { //nolint:revive // The moment is too short to sleep in.
		}
		_ = cmd.Process.Kill()
	})
	_ = cmd.Wait()
	ended.Store(true)
	watcher.Wait()
	return writing()
}

func TestAnEditThatIsKilledLeavesNothing(t *testing.T) {
	t.Parallel()
	u, secretsFile := offlineUser(t)
	// A file of the user's own, behind a link, that takes a moment to write.
	file := u.Write("dotfiles/ops.json", "// "+strings.Repeat("x", 1<<20)+"\n{}\n")
	bystander := u.Write("dotfiles/.tmp-notes", "mine")
	assert.NilError(t, os.MkdirAll(filepath.Dir(u.ConfigFile), 0o700))
	assert.NilError(t, os.Symlink(file, u.ConfigFile))
	u.Run("server", "add", "kept", "-e", "KEY=kept-value", "--", "pkg")
	u.Run("server", "disable", "kept")
	clean := func() bool {
		return len(copiesIn(filepath.Dir(secretsFile))) == 0 && slices.Equal(copiesIn(filepath.Dir(file)), []string{bystander}) &&
			!strings.Contains(u.Read(secretsFile), "lost-value")
	}
	killEdit := func(path string) {
		h.Eventually(t, "a kill in mid-write", func() bool {
			u.Try("server", "rm", "new")
			return killWhileWriting(t, u, path, "server", "add", "new", "-e", "KEY=lost-value"+strings.Repeat("x", 100<<10), "--", "pkg") &&
				!strings.Contains(u.Read(file), `"new"`)
		})
		assert.Assert(t, !clean())
		assert.Equal(t, u.Run("server", "ls", "-q"), "kept\n")
	}

	killEdit(secretsFile)
	u.Run("host", "set", h.Local, "--confirm")
	assert.Assert(t, clean())

	killEdit(file)
	u.Run("server", "update", "kept", "--description", "still here")
	assert.Assert(t, clean())

	killEdit(file)
	u.Serve()
	h.Eventually(t, "a server to clear up", clean)
	h.Has(t, u.Read(secretsFile), "kept-value")
}

func TestAHostedStartThatIsKilledIsSweptUp(t *testing.T) {
	t.Parallel()
	for _, step := range []string{"create", "start"} {
		t.Run(step, func(t *testing.T) {
			t.Parallel()
			var victim atomic.Pointer[os.Process]
			u := h.NewUserOf(t, h.Intercept(t, func(w http.ResponseWriter, r *http.Request, engine http.Handler) {
				if process := victim.Load(); process != nil && strings.HasSuffix(r.URL.Path, "/"+step) {
					engine.ServeHTTP(httptest.NewRecorder(), r)
					_ = process.Kill()
					<-r.Context().Done()
					return
				}
				engine.ServeHTTP(w, r)
			}))
			removeHosted(t, u)
			killed := u.Connect(h.Client{}, u.Plugin, "serve")
			victim.Store(killed.Process)
			addCounter(t, u, h.Local, h.Busybox.Ref(t))
			_ = killed.Wait()
			victim.Store(nil)
			left := u.Hosted()
			assert.Equal(t, len(left), 1)

			s := u.Serve()
			assert.Equal(t, s.OK("box__count", nil), "1")
			h.Eventually(t, "the sweep", func() bool { now := u.Hosted(); return len(now) == 1 && now[0].ID != left[0].ID })
		})
	}
}

func TestHostsAndServersAreEditedAtOnce(t *testing.T) {
	t.Parallel()
	u, secretsFile := offlineUser(t)
	u.Run("server", "add", "shared", "--", "pkg")
	var editors sync.WaitGroup
	var settings, values []string
	for editor := range 5 {
		var commands [][]string
		for round := range 3 {
			id := fmt.Sprintf("n%d%d", editor, round)
			settings = append(settings, `"db-`+id+`"`, `"KEY_`+id+`"`, `"`+id+`"`)
			values = append(values, "shared-"+id, "own-"+id)
			commands = append(commands,
				[]string{"host", "set", h.Local, "--access", "operate", "--protect", "db-" + id},
				[]string{"server", "update", "shared", "-e", "KEY_" + id + "=shared-" + id},
				[]string{"server", "add", id, "-e", "KEY=own-" + id, "--", "pkg"})
		}
		editors.Go(func() {
			for _, args := range commands {
				out, err := u.Command(u.Plugin, args...).CombinedOutput()
				assert.Check(t, err, "%s", out)
			}
		})
	}
	editors.Wait()
	h.Has(t, u.Read(u.ConfigFile), settings...)
	h.Has(t, u.Read(secretsFile), values...)
	assert.Equal(t, len(copiesIn(filepath.Dir(secretsFile))), 0)
}
