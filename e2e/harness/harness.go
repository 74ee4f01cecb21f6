// Package harness drives the built plugin as a user would: through the docker
// CLI, against a real engine, with a home folder of the test's own.
//
//	u := harness.NewUser(t)
//	web := harness.Container(t, harness.Spec{Name: "web", Script: "echo ready"})
//	web.WaitLog("ready")
//	logs := u.Serve().OK("docker_get_logs", harness.Args{"container": web.Name})
//
// Tests share one engine, which may hold other people's containers, so a test
// looks only at names that start with its [Prefix].
package harness

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"gotest.tools/v3/assert"
)

// Label marks everything that the tests create on an engine.
const Label = "mcpops-test"

// Patience bounds every wait. It is there to end a test that hangs, and is far
// longer than anything takes on a busy machine.
const Patience = 2 * time.Minute

// run is what the tests of one process share.
var run struct {
	id, dir string

	mu       sync.Mutex
	cleanups []func()
}

// Main runs a package's tests and then removes what they shared. Call it from TestMain.
func Main(m *testing.M) {
	dir, err := os.MkdirTemp("", "mcpops")
	if err != nil {
		panic(err)
	}
	run.id, run.dir = rand.Text(), dir
	defer os.RemoveAll(dir)

	m.Run()
	for _, cleanup := range slices.Backward(run.cleanups) {
		cleanup()
	}
}

func afterRun(cleanup func()) {
	run.mu.Lock()
	defer run.mu.Unlock()
	run.cleanups = append(run.cleanups, cleanup)
}

// Skip skips a test that this machine cannot run. In CI it fails the test.
func Skip(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("CI must run every test: "+format, args...)
	}
	t.Skipf(format, args...)
}

// Need returns the path of a program, and skips the test if there is none.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		Skip(t, "%s is not installed", program)
	}
	return path
}

// Prefix starts the name of everything that this test creates, and of nothing else.
func Prefix(t testing.TB) string {
	sum := sha256.Sum256([]byte(run.id + t.Name()))
	return fmt.Sprintf("t%x-", sum[:4])
}

// Name makes a name for a container, project or volume unique to the test.
func Name(t testing.TB, name string) string { return Prefix(t) + name }

// TempDir is t.TempDir with a path that is short enough to hold unix sockets.
func TempDir(t testing.TB) string {
	t.Helper()
	assert.Assert(t, run.dir != "", "TestMain must call harness.Main")
	dir, err := os.MkdirTemp(run.dir, "") //nolint:usetesting // t.TempDir holds the test's whole name
	assert.NilError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// Eventually waits until done returns true.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !done(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// Version is the version that the binary under test is built with.
const Version = "0.0.0-test"

var build = sync.OnceValues(func() (string, error) {
	path := filepath.Join(run.dir, "docker-mcpops")
	cmd := exec.Command("go", "build", "-ldflags", "-s -w -X mcpops/cli-plugin/identity.Version="+Version, "-o", path, "mcpops/cli-plugin")
	// `make race` gives -race in GOFLAGS, and that needs cgo.
	if !strings.Contains(os.Getenv("GOFLAGS"), "-race") {
		cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the plugin: %w\n%s", err, out)
	}
	return path, nil
})

// Binary returns the path of the plugin, which is built once.
func Binary(t testing.TB) string {
	t.Helper()
	assert.Assert(t, run.dir != "", "TestMain must call harness.Main")
	path, err := build()
	assert.NilError(t, err)
	return path
}
