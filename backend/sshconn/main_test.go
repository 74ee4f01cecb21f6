//go:build unix

package sshconn

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"gotest.tools/v3/assert"
	"gotest.tools/v3/poll"

	"mcpops/backend/plain"
	"mcpops/e2e/sshd"
)

// The test binary also plays the remote docker command, a ProxyCommand and a
// client to kill, so these tests need sshd and no engine.
func TestMain(m *testing.M) {
	switch args := slices.Concat(os.Args[1:], []string{""}); args[0] {
	case "--host":
		splice("unix", strings.TrimPrefix(args[1], "unix://"))
	case "proxy":
		splice("tcp", args[1])
	case "client":
		d, _ := New(Target{URL: args[1], Timeout: time.Minute})
		p := d.pool
		_, _ = p.dial(p.scope.ctx)
	default:
		os.Exit(m.Run())
	}
	// Under the race detector any other way out takes a second, and sshd passes on no GORACE.
	syscall.Exit(0)
}

func splice(network, addr string) {
	c, err := net.Dial(network, addr)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	go func() {
		_, _ = io.Copy(c, os.Stdin)
		_ = c.(closeWriter).CloseWrite()
	}()
	_, _ = io.Copy(os.Stdout, c)
}

type closeWriter interface{ CloseWrite() error }

// viaSystem is a config line that only the system ssh can honour.
const viaSystem = "BindAddress 127.0.0.1"

// fixture is an sshd known as "box" in a temporary home, with an HTTP server
// where the engine would be.
type fixture struct {
	*sshd.Server
	t      *testing.T
	self   string
	home   string
	target Target
}

func startServer(t *testing.T, config ...string) *sshd.Server {
	s, err := sshd.Start(sshd.Options{Config: config})
	if errors.Is(err, sshd.ErrNotInstalled) && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	assert.NilError(t, err)
	t.Cleanup(s.Stop)
	return s
}

func setup(t *testing.T, serverConfig ...string) *fixture {
	f := &fixture{Server: startServer(t, serverConfig...), t: t}
	f.home = filepath.Join(f.Dir, "my home")
	assert.NilError(t, os.MkdirAll(filepath.Join(f.home, ".ssh"), 0o700))
	t.Setenv("HOME", f.home)
	t.Setenv("SSH_AUTH_SOCK", filepath.Join(f.Dir, "no-agent"))
	f.configure()
	f.write("known_hosts", f.KnownHostsLine())

	socket := filepath.Join(f.Dir, "it's.sock")
	l, err := net.Listen("unix", socket)
	assert.NilError(t, err)
	server := &http.Server{Handler: http.HandlerFunc(engine)}
	go func() { _ = server.Serve(l) }()
	t.Cleanup(func() { server.Close() })

	f.self, err = os.Executable()
	assert.NilError(t, err)
	f.target = Target{URL: "ssh://box" + socket, DockerCommand: plain.ShellWord(f.self), Timeout: time.Minute}
	return f
}

// engine answers "OK", or for /echo sends back the raw stream until it ends.
func engine(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != "/echo" {
		_, _ = io.WriteString(w, "OK")
		return
	}
	if c, buffered, err := http.NewResponseController(w).Hijack(); err == nil {
		_, _ = io.Copy(c, struct{ io.Reader }{buffered})
		c.Close()
	}
}

const echoRequest = "GET /echo HTTP/1.1\r\nHost: docker\r\n\r\n"

func (f *fixture) path(name string) string { return filepath.Join(f.home, ".ssh", name) }

func (f *fixture) write(name, content string) {
	assert.NilError(f.t, os.WriteFile(f.path(name), []byte(content), 0o600))
}

func (f *fixture) read(path string) string {
	data, err := os.ReadFile(path)
	assert.NilError(f.t, err)
	return string(data)
}

// configure writes a config in which lines come before the working defaults.
func (f *fixture) configure(lines ...string) {
	f.write("config", "Host box\n"+strings.Join(lines, "\n")+"\n"+f.ClientConfig("box"))
}

// useKey writes a config whose only key is the named file in ~/.ssh.
func (f *fixture) useKey(name string, lines ...string) {
	f.write("config", strings.Replace(f.ClientConfig("box"), f.IdentityFile, "~/.ssh/"+name, 1)+strings.Join(lines, "\n"))
}

func (f *fixture) run(argv ...string) {
	out, err := exec.Command(argv[0], argv[1:]...).CombinedOutput()
	assert.NilError(f.t, err, "%s", out)
}

func (f *fixture) dialer() *Dialer {
	d, err := New(f.target)
	assert.NilError(f.t, err)
	f.t.Cleanup(func() { d.Close() })
	return d
}

func (f *fixture) dial(d *Dialer) net.Conn {
	c, err := d.DialContext(f.t.Context())
	assert.NilError(f.t, err)
	return c
}

// try makes one request with a new dialer.
func (f *fixture) try() error {
	d := f.dialer()
	defer d.Close()
	return f.call(d)
}

func (f *fixture) call(d *Dialer) error {
	c, err := d.DialContext(f.t.Context())
	if err != nil {
		return err
	}
	defer c.Close()
	return ping(c.(*conn))
}

func (f *fixture) awaitNoConnections() {
	eventually(f.t, func() bool { open, _ := f.Connections(); return open == 0 })
}

func eventually(t *testing.T, ok func() bool) {
	t.Helper()
	poll.WaitOn(t, func(poll.LogT) poll.Result {
		if ok() {
			return poll.Success()
		}
		return poll.Continue("not yet")
	}, poll.WithDelay(5*time.Millisecond), poll.WithTimeout(30*time.Second))
}

// eachClient runs test with the library and with the system ssh.
func eachClient(t *testing.T, test func(t *testing.T, line string)) {
	t.Run("native", func(t *testing.T) { test(t, "") })
	t.Run("system", func(t *testing.T) { test(t, viaSystem) })
}
