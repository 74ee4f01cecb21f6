package harness

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gotest.tools/v3/assert"
)

// Local is the name of the context that a new user has for the engine.
const Local = "local"

// User is someone with a home folder, a Docker config and the plugin installed.
type User struct {
	// Home is HOME, and DockerConfig is DOCKER_CONFIG.
	Home, DockerConfig string
	// Plugin is the binary in cli-plugins, and ConfigFile its default config.
	Plugin, ConfigFile string
	// Env is the whole environment of the user's commands. Later entries win.
	Env []string

	t testing.TB
}

// NewUser returns a user whose current context, [Local], is the engine.
func NewUser(t testing.TB) *User {
	t.Helper()
	return NewUserOf(t, Engine(t).URL)
}

// NewUserOf returns a user whose current context, [Local], is the given endpoint.
func NewUserOf(t testing.TB, endpoint string) *User {
	t.Helper()
	u := NewBareUser(t)
	u.Context(Local, endpoint)
	u.Docker("context", "use", Local)
	return u
}

// NewBareUser returns a user who has created no context.
func NewBareUser(t testing.TB) *User {
	t.Helper()
	Need(t, "docker")
	binary, home := Binary(t), TempDir(t)
	config := filepath.Join(home, ".docker")
	u := &User{
		t:            t,
		Home:         home,
		DockerConfig: config,
		Plugin:       filepath.Join(config, "cli-plugins", "docker-mcpops"),
		ConfigFile:   filepath.Join(config, "mcpops", "config.json"),
		Env: []string{
			"HOME=" + home,
			"DOCKER_CONFIG=" + config,
			"PATH=" + filepath.Join(home, "bin") + string(os.PathListSeparator) + os.Getenv("PATH"),
			"GORACE=" + os.Getenv("GORACE"),
		},
	}
	assert.NilError(t, os.MkdirAll(filepath.Dir(u.Plugin), 0o700))
	assert.NilError(t, os.Link(binary, u.Plugin))
	return u
}

// For returns the same user, reporting failures to a subtest.
func (u *User) For(t testing.TB) *User {
	other := *u
	other.t = t
	return &other
}

// Context creates a Docker context. The endpoint may go on with ",ca=FILE" and the like.
func (u *User) Context(name, endpoint string) {
	u.t.Helper()
	u.Docker("context", "create", name, "--docker", "host="+endpoint)
}

// Write saves a file, with its folders, and returns its path. A relative path starts at Home.
func (u *User) Write(path, content string) string {
	u.t.Helper()
	path = u.path(path)
	assert.NilError(u.t, os.MkdirAll(filepath.Dir(path), 0o700))
	assert.NilError(u.t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// Read returns a file's content. A relative path starts at Home.
func (u *User) Read(path string) string {
	u.t.Helper()
	content, err := os.ReadFile(u.path(path))
	assert.NilError(u.t, err)
	return string(content)
}

func (u *User) path(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(u.Home, path)
}

// Command prepares a program to run as the user. It does not outlive the test.
func (u *User) Command(program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithCancel(context.Background())
	u.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env, cmd.Dir, cmd.WaitDelay = u.Env, u.Home, Patience
	return cmd
}

// Outcome is how a command ended.
type Outcome struct {
	Stdout, Stderr string
	Code           int
}

// Exec runs a program as the user, whatever its exit code.
func (u *User) Exec(program string, args ...string) Outcome {
	u.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := u.Command(program, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	assert.NilError(u.t, cmd.Start())
	watchdog := time.AfterFunc(Patience, func() { _ = cmd.Process.Kill() })
	err := cmd.Wait()
	assert.Assert(u.t, watchdog.Stop(), "%s did not end", cmd)
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		assert.NilError(u.t, err)
	}
	return Outcome{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
}

// Docker runs the docker CLI, which must succeed, and returns its stdout.
func (u *User) Docker(args ...string) string {
	u.t.Helper()
	out := u.Exec("docker", args...)
	if out.Code != 0 {
		u.t.Fatalf("docker %s exited with %d:\n%s%s", strings.Join(args, " "), out.Code, out.Stdout, out.Stderr)
	}
	return out.Stdout
}

// Run runs `docker mcpops`, which must succeed, and returns its stdout.
func (u *User) Run(args ...string) string {
	u.t.Helper()
	return u.Docker(append([]string{"mcpops"}, args...)...)
}

// Try runs `docker mcpops`, whatever its exit code.
func (u *User) Try(args ...string) Outcome {
	u.t.Helper()
	return u.Exec("docker", append([]string{"mcpops"}, args...)...)
}

// Fails runs `docker mcpops`, which must fail, and returns its stdout and stderr.
func (u *User) Fails(args ...string) string {
	u.t.Helper()
	out := u.Try(args...)
	if out.Code == 0 {
		u.t.Fatalf("docker mcpops %s should have failed:\n%s%s", strings.Join(args, " "), out.Stdout, out.Stderr)
	}
	return out.Stdout + out.Stderr
}
