package harness

import (
	"cmp"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"gotest.tools/v3/assert"
)

// The two eras of the protocol.
const (
	Handshake = "2025-11-25" // starts with initialize
	Stateless = "2026-07-28" // has no handshake
)

// EachEra runs a parallel subtest for each era of the protocol.
func EachEra(t *testing.T, test func(t *testing.T, protocol string)) {
	t.Helper()
	for _, protocol := range []string{Handshake, Stateless} {
		t.Run(protocol, func(t *testing.T) {
			t.Parallel()
			test(t, protocol)
		})
	}
}

// Args are a tool's arguments, untyped so that tests can send wrong ones.
type Args = map[string]any

// Client describes an assistant. Every field is optional.
type Client struct {
	// Protocol is Handshake unless set.
	Protocol string
	// Elicit answers the server's questions. Without it, the client cannot be asked.
	Elicit       func(*mcp.ElicitParams) *mcp.ElicitResult
	ToolsChanged func()
	Progress     func(*mcp.ProgressNotificationParams)
}

func (c Client) options() *mcp.ClientOptions {
	var options mcp.ClientOptions
	if c.Elicit != nil {
		options.ElicitationHandler = func(_ context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return c.Elicit(req.Params), nil
		}
	}
	if c.ToolsChanged != nil {
		options.ToolListChangedHandler = func(context.Context, *mcp.ToolListChangedRequest) { c.ToolsChanged() }
	}
	if c.Progress != nil {
		options.ProgressNotificationHandler = func(_ context.Context, req *mcp.ProgressNotificationClientRequest) {
			c.Progress(req.Params)
		}
	}
	return &options
}

// ClientName is how sessions introduce themselves.
const ClientName = "test-assistant"

// Session is an assistant's connection to a running `serve`.
type Session struct {
	*mcp.ClientSession
	// Process is the one that the assistant started.
	Process *os.Process

	t        testing.TB
	stderr   string
	progress bool
}

// Serve connects an assistant to `docker mcpops serve`.
func (u *User) Serve(flags ...string) *Session {
	u.t.Helper()
	return u.ServeTo(Client{}, flags...)
}

// ServeTo is Serve for a particular assistant.
func (u *User) ServeTo(client Client, flags ...string) *Session {
	u.t.Helper()
	return u.Connect(client, "docker", append([]string{"mcpops", "serve"}, flags...)...)
}

// Connect starts any command line as the user and speaks MCP to it until the test ends.
func (u *User) Connect(client Client, program string, args ...string) *Session {
	t := u.t
	t.Helper()
	s := &Session{t: t, stderr: filepath.Join(TempDir(t), "stderr"), progress: client.Progress != nil}
	stderr, err := os.Create(s.stderr)
	assert.NilError(t, err)
	defer stderr.Close()

	cmd := u.Command(program, args...)
	cmd.Stderr = stderr
	stdin, stdout := start(t, cmd)
	s.Process = cmd.Process
	t.Cleanup(func() {
		if text := s.Stderr(); t.Failed() && text != "" {
			t.Logf("stderr of serve:\n%s", text)
		}
	})

	ctx, cancel := context.WithTimeout(t.Context(), Patience)
	defer cancel()
	protocol := cmp.Or(client.Protocol, Handshake)
	s.ClientSession, err = mcp.NewClient(&mcp.Implementation{Name: ClientName, Version: "1"}, client.options()).
		Connect(ctx, &mcp.IOTransport{Reader: stdout, Writer: stdin}, &mcp.ClientSessionOptions{ProtocolVersion: protocol})
	assert.NilError(t, err)
	// The SDK falls back on the handshake in silence.
	assert.Equal(t, s.InitializeResult().ProtocolVersion, protocol)
	return s
}

// start starts cmd, and at the end of the test closes its stdin and waits for it.
func start(t testing.TB, cmd *exec.Cmd) (io.WriteCloser, io.ReadCloser) {
	t.Helper()
	stdin, err := cmd.StdinPipe()
	assert.NilError(t, err)
	stdout, err := cmd.StdoutPipe()
	assert.NilError(t, err)
	assert.NilError(t, cmd.Start())
	t.Cleanup(func() {
		_ = stdin.Close()
		watchdog := time.AfterFunc(Patience, func() { _ = cmd.Process.Kill() })
		_ = cmd.Wait()
		assert.Check(t, watchdog.Stop(), "%s outlived its stdin", cmd)
	})
	return stdin, stdout
}

// For returns the same session, reporting its failures to a subtest.
func (s *Session) For(t testing.TB) *Session {
	sub := *s
	sub.t = t
	return &sub
}

// Stderr returns what the server has written to stderr so far.
func (s *Session) Stderr() string {
	text, _ := os.ReadFile(s.stderr)
	return string(text)
}

// Result is what a model would see of a call.
type Result struct {
	Text    string
	IsError bool
	// Err is set as well when the call failed in the protocol rather than in the tool.
	Err error
}

// Call calls a tool, whatever the result. It is safe in any goroutine.
func (s *Session) Call(tool string, args Args) Result {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), Patience)
	defer cancel()
	params := &mcp.CallToolParams{Name: tool}
	if args != nil {
		params.Arguments = args
	}
	if s.progress {
		params.SetProgressToken(tool)
	}
	res, err := s.CallTool(ctx, params)
	if err != nil {
		assert.Check(s.t, ctx.Err() == nil, "%s never answered", tool)
		return Result{Text: err.Error(), IsError: true, Err: err}
	}

	var texts []string
	for _, content := range res.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			texts = append(texts, text.Text)
		}
	}
	if hosted := strings.Contains(tool, "__"); !hosted {
		assert.Check(s.t, len(res.Content) == 1 && len(texts) == 1 && res.StructuredContent == nil,
			"the result of %s must be one text block and nothing else", tool)
	}
	return Result{Text: strings.Join(texts, "\n"), IsError: res.IsError}
}

// OK calls a tool, which must succeed, and returns its text.
func (s *Session) OK(tool string, args Args) string {
	s.t.Helper()
	res := s.Call(tool, args)
	if res.IsError {
		s.t.Fatalf("%s %v failed: %s", tool, args, res.Text)
	}
	return res.Text
}

// Fails calls a tool, which must fail, and returns the message.
func (s *Session) Fails(tool string, args Args) string {
	s.t.Helper()
	res := s.Call(tool, args)
	if !res.IsError {
		s.t.Fatalf("%s %v should have failed: %s", tool, args, res.Text)
	}
	return res.Text
}

// Tools returns the tools on offer, by name.
func (s *Session) Tools() map[string]*mcp.Tool {
	s.t.Helper()
	tools := map[string]*mcp.Tool{}
	for tool, err := range s.ClientSession.Tools(s.t.Context(), nil) {
		assert.NilError(s.t, err)
		tools[tool.Name] = tool
	}
	return tools
}
