package e2e

import (
	"strings"
	"testing"

	"github.com/docker/docker/api/types/container"
	"gotest.tools/v3/assert"

	"mcpops/e2e/harness"
)

// commandResult is what session_exec, session_continue and docker_exec return.
type commandResult struct {
	SessionID, Host, Command, Output, Note, User, WorkingDir string
	ExitCode                                                 *int
	Running                                                  bool
	Previous                                                 *commandResult
}

// terminal is an open session.
type terminal struct {
	SessionID, Host, Shell, User, WorkingDir string

	t         *testing.T
	assistant *harness.Session
}

func openTerminal(t *testing.T, assistant *harness.Session, args harness.Args) *terminal {
	t.Helper()
	term := harness.JSON[terminal](t, assistant.OK("create_terminal_session", args))
	term.t, term.assistant = t, assistant
	return &term
}

func (term *terminal) call(tool string, args harness.Args) commandResult {
	term.t.Helper()
	args["sessionId"] = term.SessionID
	return harness.JSON[commandResult](term.t, term.assistant.OK(tool, args))
}

// run runs a command to its end, and returns its output.
func (term *terminal) run(command string, code int) string {
	term.t.Helper()
	r := term.call("session_exec", harness.Args{"command": command})
	assert.Assert(term.t, r.ExitCode != nil && !r.Running, "%.80s did not end: %+v", command, r)
	assert.Equal(term.t, *r.ExitCode, code, "%.80s: %+v", command, r)
	assert.Equal(term.t, r.Note, "", "%.80s", command)
	return r.Output
}

// start runs a command until it has written "go", and leaves it running.
func (term *terminal) start(command string) {
	term.t.Helper()
	r := term.call("session_exec", harness.Args{"command": command, "timeoutMs": 20})
	for !strings.Contains(r.Output, "go\n") {
		assert.Assert(term.t, r.Running && r.ExitCode == nil, "%s: %+v", command, r)
		r = term.call("session_continue", harness.Args{"timeoutMs": 20})
	}
}

func (term *terminal) refusal() string {
	term.t.Helper()
	return term.assistant.Fails("session_exec", harness.Args{"sessionId": term.SessionID, "command": "sleep 60"})
}

// shellUser returns a user who allows shells in the test's containers.
func shellUser(t *testing.T) *harness.User {
	t.Helper()
	u := harness.NewUser(t)
	u.Run("host", "set", harness.Local, "--shell-in", harness.Prefix(t)+"*")
	return u
}

// fullUserOf returns a user who allows everything on an endpoint.
func fullUserOf(t *testing.T, endpoint string) *harness.User {
	t.Helper()
	u := harness.NewUserOf(t, endpoint)
	u.Run("host", "set", harness.Local, "--access", "full")
	return u
}

// idleBox is a container with a read-only root and one process.
func idleBox(t *testing.T, image *harness.Image) *harness.Instance {
	t.Helper()
	return harness.Container(t, harness.Spec{Image: image, Cmd: []string{"sleep", "3600"}, Edit: func(c *container.Config, h *container.HostConfig) {
		c.StopSignal, h.ReadonlyRootfs = "KILL", true
	}})
}

// waitUntilAlone waits until an idleBox has only its own process again.
func waitUntilAlone(t *testing.T, c *harness.Instance) {
	t.Helper()
	harness.Eventually(t, "no process is left", func() bool {
		top, err := harness.Engine(t).ContainerTop(t.Context(), c.ID, nil)
		assert.NilError(t, err)
		return len(top.Processes) == 1
	})
}
