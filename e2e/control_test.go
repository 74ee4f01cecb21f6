package e2e

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/mount"
	"gotest.tools/v3/assert"

	h "mcpops/e2e/harness"
)

func newShellID(t *testing.T, s *h.Session, container string) string {
	return h.JSON[struct{ SessionID string }](t, s.OK("create_terminal_session", h.Args{"host": h.Local, "containerId": container})).SessionID
}

func TestTheUserSeesAndClosesEveryAssistantsShells(t *testing.T) {
	t.Parallel()
	u, c := h.NewUser(t), h.Container(t, h.Spec{Name: "php-fpm", Env: []string{"DB_PASSWORD=Heron-lake-42"}})
	first, second := u.Serve("--no-redact"), u.Serve()
	a, b := newShellID(t, first, c.Name), newShellID(t, second, c.Name)
	assert.Equal(t, u.Run("session", "ls", "-q"), a+"\n"+b+"\n")
	h.Has(t, h.Line(t, u.Run("session", "ls"), a), h.ClientName, h.Local, c.Name)
	h.Has(t, u.Docker("__complete", "mcpops", "session", "close", ""), a, b)

	first.OK("session_exec", h.Args{"sessionId": a, "command": `printf 'it is \033[2J%s\n' "$DB_PASSWORD"`})
	transcript := u.Run("session", "logs", a)
	h.InOrder(t, transcript, "printf", "it is ***REDACTED***")
	h.Lacks(t, transcript, "Heron", "\x1b")

	follow := u.Command(u.Plugin, "session", "logs", "-f", b)
	pipe, err := follow.StdoutPipe()
	assert.NilError(t, err)
	assert.NilError(t, follow.Start())
	second.OK("session_exec", h.Args{"sessionId": b, "command": "echo $((6*7))"})
	lines := bufio.NewScanner(pipe)
	for lines.Text() != "42" {
		assert.Assert(t, lines.Scan())
	}

	outcome := u.Try("session", "close", "nonsense", b)
	assert.Equal(t, outcome.Stdout, b+"\n")
	h.Has(t, outcome.Stderr, `no open session "nonsense"`)
	_, _ = io.Copy(io.Discard, pipe)
	assert.NilError(t, follow.Wait())
	h.Has(t, second.Fails("session_exec", h.Args{"sessionId": b, "command": "true"}), "the user closed it")

	u.Run("host", "set", h.Local, "--access", "operate")
	h.Eventually(t, "the shell that is no longer allowed closes", func() bool { return u.Run("session", "ls", "-q") == "" })
}

func TestSocketsAreClearedHoweverAServerEnds(t *testing.T) {
	t.Parallel()
	u := h.NewBareUser(t)
	// Longer than a socket's address can be.
	dir := filepath.Join(u.Home, strings.Repeat("long", 30))
	u.Env = append(u.Env, "DOCKER_CONFIG="+dir)
	sockets := func(n int) func() bool {
		return func() bool {
			entries, _ := os.ReadDir(filepath.Join(dir, "mcpops", "run"))
			return len(entries) == n
		}
	}
	killed, closed := u.Connect(h.Client{}, u.Plugin, "serve"), u.Connect(h.Client{}, u.Plugin, "serve")
	assert.Equal(t, u.Exec(u.Plugin, "session", "ls").Stderr, "")
	assert.Assert(t, sockets(2)())
	assert.NilError(t, closed.Close())
	h.Eventually(t, "the socket goes with its server", sockets(1))
	assert.NilError(t, killed.Process.Kill())
	h.Eventually(t, "the stale socket is cleared", func() bool { return u.Exec(u.Plugin, "session", "ls").Code == 0 && sockets(0)() })
}

func TestWhereShellAccessAllowsAShell(t *testing.T) {
	t.Parallel()
	u := h.NewUser(t)
	s := u.Serve("--hosts", h.Local)
	look := func(c *h.Instance) h.Args { return h.Args{"container": c.Name, "path": "/etc/passwd"} }

	db := h.Container(t, h.Spec{Name: "db", Created: true})
	h.Has(t, s.Fails("docker_read_file", look(db)), "refused", "--shell-in "+db.Name)
	u.Run("host", "set", h.Local, "--shell-in", "*-db")
	s.OK("docker_read_file", look(db))

	bind := func(source string) func(*container.Config, *container.HostConfig) {
		return func(_ *container.Config, host *container.HostConfig) {
			host.Mounts = []mount.Mount{{Type: mount.TypeBind, Source: source, Target: "/mnt", ReadOnly: true}}
		}
	}
	for name, edit := range map[string]func(*container.Config, *container.HostConfig){
		"privileged": func(_ *container.Config, host *container.HostConfig) { host.Privileged = true },
		"pid":        func(_ *container.Config, host *container.HostConfig) { host.PidMode = "host" },
		"network":    func(_ *container.Config, host *container.HostConfig) { host.NetworkMode = "host" },
		"admin":      func(_ *container.Config, host *container.HostConfig) { host.CapAdd = []string{"SYS_ADMIN"} },
		"root":       bind("/"),
		"socket":     bind(h.Engine(t).Socket),
		"folder":     bind(filepath.Dir(h.Engine(t).Socket)),
	} {
		c := h.Container(t, h.Spec{Name: "php-fpm-" + name, Created: true, Edit: edit})
		h.Has(t, s.Fails("docker_read_file", look(c)), "refused", "--access full")
	}
}

func TestASessionNeedsAHostUnlessShellsAreOnlyLocal(t *testing.T) {
	t.Parallel()
	u, c := h.NewUser(t), h.Container(t, h.Spec{Name: "php-fpm"})
	u.Context("nas", "ssh://nas.invalid")
	s := u.Serve("--hosts", "nas,"+h.Local)
	s.OK("create_terminal_session", h.Args{"containerId": c.Name})
	u.Run("host", "set", "nas", "--access", "shell")
	h.Has(t, s.Fails("create_terminal_session", h.Args{"containerId": c.Name}), "needs host")
}
