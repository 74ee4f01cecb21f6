package e2e

import (
	"io"
	"strings"
	"sync"
	"testing"

	"github.com/docker/cli/cli/context/store"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"go.uber.org/goleak"
	"gotest.tools/v3/assert"

	"mcpops/backend/gate"
	"mcpops/backend/hosts"
	"mcpops/backend/tools"
	h "mcpops/e2e/harness"
)

// The server runs in this process, to be looked into, and so not in parallel with other tests.
func TestNoGoroutineOutlivesTheServer(t *testing.T) {
	web := h.Container(t, h.Spec{Script: "echo ready"})
	web.WaitLog("ready")
	u := h.NewBareUser(t)
	config := u.Write("hosts.json", asJSON(t, h.Args{
		"hosts":   h.Args{h.Local: h.Args{"url": h.Engine(t).URL, "access": "full"}, "gone": h.Args{"url": "unix://" + u.Home + "/gone.sock"}},
		"servers": definitions{"ext": {"url": newUpstream(t, h.Stateless, nil).url}},
	}))
	before := goleak.IgnoreCurrent()

	source, err := hosts.NewSource(hosts.Options{DockerDir: u.DockerConfig, ConfigFile: config, Contexts: store.New(u.Home, store.NewConfig(nil))})
	assert.NilError(t, err)
	runner, err := tools.NewRunner(gate.New(source, true), nil)
	assert.NilError(t, err)
	in, requests := io.Pipe()
	answers, out := io.Pipe()
	var served sync.WaitGroup
	served.Go(func() {
		assert.Check(t, runner.Serve(t.Context(), in, out, h.Version))
		runner.Close()
	})
	session, err := mcp.NewClient(&mcp.Implementation{Name: h.ClientName}, nil).Connect(t.Context(), &mcp.IOTransport{Reader: answers, Writer: requests}, nil)
	assert.NilError(t, err)
	call := func(tool string, args h.Args, want string) string {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: args})
		if !assert.Check(t, err) {
			return ""
		}
		text := result.Content[0].(*mcp.TextContent).Text
		assert.Check(t, strings.Contains(text, want), "%s: %s", tool, text)
		return text
	}

	// The shell is left open, and a command running in it.
	shell := h.JSON[struct{ SessionID string }](t, call("create_terminal_session", h.Args{"host": h.Local, "containerId": web.Name}, web.Name)).SessionID
	call("session_exec", h.Args{"sessionId": shell, "command": "echo $((6*7))"}, "42")
	call("session_exec", h.Args{"sessionId": shell, "command": "sleep 600", "timeoutMs": 1}, "")
	var calls sync.WaitGroup
	for range 4 {
		for _, c := range []struct {
			tool string
			args h.Args
			want string
		}{
			{"docker_list_containers", h.Args{"host": "*", "name": web.Name}, "gone.sock"},
			{"docker_inspect", h.Args{"host": h.Local, "container": web.Name + "x"}, "did you mean"},
			{"docker_get_logs", h.Args{"host": h.Local, "container": web.Name, "grep": "rea"}, "ready"},
			{"docker_stats", h.Args{"host": h.Local, "container": web.Name}, "PIDS"},
			{"docker_diagnose", h.Args{"host": h.Local, "container": web.Name}, web.Name},
			{"docker_wait", h.Args{"host": h.Local, "container": web.Name, "until": "log", "pattern": "rea"}, "ready"},
			{"docker_exec", h.Args{"host": h.Local, "container": web.Name, "command": []string{"expr", "6", "*", "7"}}, "42"},
			{"ext__echo", h.Args{"said": "hello"}, "hello"},
		} {
			calls.Go(func() { call(c.tool, c.args, c.want) })
		}
	}
	calls.Wait()
	assert.Check(t, session.Close())
	served.Wait()

	var left error
	defer func() { assert.Check(t, left) }()
	h.Eventually(t, "the goroutines to end", func() bool {
		left = goleak.Find(before)
		return left == nil
	})
}
