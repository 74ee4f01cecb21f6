package harness

import (
	"context"
	_ "embed" // for the private engine's script
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/docker/docker/client"
	"gotest.tools/v3/assert"
)

// Daemon is the Docker engine that the tests share.
type Daemon struct {
	*client.Client
	// Socket is the path of its unix socket, and URL the same as an endpoint.
	Socket, URL string
	// Private says that the tests started it, so it holds nothing of the user's.
	Private bool

	// lifeline is the stdin of a private engine's script.
	lifeline io.Writer
}

var errNoEngine = errors.New("no Docker engine answers on a unix socket; start one, or run the tests as root with dockerd installed")

//go:embed private-engine.sh
var privateEngineScript []byte

var daemon = sync.OnceValues(func() (*Daemon, error) {
	// The CLI knows how DOCKER_HOST, DOCKER_CONTEXT and the current context rank.
	out, err := exec.Command("docker", "context", "inspect", "--format", "{{.Endpoints.docker.Host}}").Output()
	if socket, ok := strings.CutPrefix(strings.TrimSpace(string(out)), "unix://"); ok && err == nil {
		if found, err := dial(socket); err == nil {
			return found, nil
		}
	}
	return startPrivate(afterRun)
})

// Engine returns the engine of the user's current context or, for root on a
// machine without one, a private engine that lasts as long as the tests.
func Engine(t testing.TB) *Daemon {
	t.Helper()
	d, err := daemon()
	if errors.Is(err, errNoEngine) {
		Skip(t, "%v", err)
	}
	assert.NilError(t, err)
	return d
}

// ContainerdStore reports whether containerd keeps the engine's images.
func (d *Daemon) ContainerdStore(t testing.TB) bool {
	t.Helper()
	info, err := d.Info(t.Context())
	assert.NilError(t, err)
	return strings.Contains(fmt.Sprint(info.DriverStatus), "io.containerd.snapshotter")
}

func dial(socket string) (*Daemon, error) {
	url := "unix://" + socket
	api, err := client.NewClientWithOpts(client.WithHost(url))
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	ping, err := api.Ping(ctx)
	if err != nil {
		return nil, err
	}
	api.NegotiateAPIVersionPing(ping)
	return &Daemon{Client: api, Socket: socket, URL: url}, nil
}

func startPrivate(atEnd func(func())) (*Daemon, error) {
	if _, err := exec.LookPath("dockerd"); err != nil || runtime.GOOS != "linux" || os.Geteuid() != 0 {
		return nil, errNoEngine
	}
	root, err := os.MkdirTemp("", "mcpops-engine")
	if err != nil {
		return nil, err
	}
	script := filepath.Join(root, "engine.sh")
	if err := os.WriteFile(script, privateEngineScript, 0o600); err != nil {
		return nil, err
	}
	log, err := os.CreateTemp(run.dir, "dockerd*.log")
	if err != nil {
		return nil, err
	}
	defer log.Close()

	// In a session of its own, it outlives a Ctrl-C for long enough to clean up.
	cmd := exec.Command("setsid", "sh", script, root)
	cmd.Stdout, cmd.Stderr = log, log
	lifeline, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	atEnd(func() {
		_ = lifeline.Close()
		<-exited
	})

	for deadline := time.After(Patience); ; {
		if d, err := dial(filepath.Join(root, "docker.sock")); err == nil {
			d.Private, d.lifeline = true, lifeline
			return d, nil
		}
		select {
		case <-time.After(100 * time.Millisecond):
			continue
		case <-exited:
		case <-deadline:
		}
		text, _ := os.ReadFile(log.Name())
		return nil, fmt.Errorf("the private engine did not start:\n%s", text)
	}
}
