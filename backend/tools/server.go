package tools

import (
	"bufio"
	"context"
	"io"
	"log/slog"
	"sync"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpops/backend/control"
	"mcpops/backend/gate"
	"mcpops/backend/output"
	"mcpops/backend/policy"
)

// farewell is how long cancelled calls get to reach the audit log once the client has gone.
const farewell = 200 * time.Millisecond

// server is the MCP face of a runner.
type server struct {
	*Runner
	mcp       *mcp.Server
	questions questions
	// flights holds each *flight that awaits an answer, by its key.
	flights sync.Map
	// control is nil if the state folder cannot hold its socket.
	control *control.Server
	// life ends when the client goes.
	life context.Context
	// calls is read-locked by each call under way.
	calls sync.RWMutex

	mu    sync.Mutex
	offer offer
}

// Serve speaks MCP on a pair of streams until the input or ctx ends.
func (r *Runner) Serve(ctx context.Context, in io.Reader, out io.Writer, version string) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// Until the config has been valid once, the reads are offered: their refusal says what is wrong with it.
	s := &server{Runner: r, life: ctx, offer: offer{highest: policy.Read}}
	capabilities := &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{ListChanged: true}}
	if r.serves(hostedToolset) {
		// A server that has these may be added at any time, and capabilities are declared only once.
		capabilities.Prompts, capabilities.Resources = &mcp.PromptCapabilities{ListChanged: true}, &mcp.ResourceCapabilities{ListChanged: true}
	}
	if r.serves(triageToolset) {
		capabilities.Prompts = &mcp.PromptCapabilities{ListChanged: true}
	}
	s.mcp = mcp.NewServer(&mcp.Implementation{Name: "mcpops", Title: "MCP Ops", Version: version}, &mcp.ServerOptions{
		Instructions: instructions,
		Capabilities: capabilities,
	})
	// The SDK gets every tool, so that one which is not listed is refused by the gate, with
	// the reason and an audit entry. What is listed is decided as the client asks.
	for _, t := range r.tools {
		s.register(t)
	}
	s.registerPrompts()
	var err error
	if s.control, err = control.Listen(r.gate.Source().State, r.gate.Source().Path, &r.shells); err != nil {
		slog.Warn("this server's shells will not show in `docker mcpops session ls`", "error", err)
	} else {
		defer s.control.Close()
	}
	s.mcp.AddReceivingMiddleware(s.intercept)
	s.refresh()
	go s.watch(ctx)
	go r.hub.RunSweeper()

	done := make(chan error, 1)
	go func() { done <- s.mcp.Run(ctx, &stdio{in: bufio.NewReaderSize(in, 64<<10), out: out, hangUp: cancel}) }()
	select {
	case err := <-done:
		if ctx.Err() == nil {
			return err
		}
	case <-ctx.Done():
	}
	select {
	case <-s.idle():
	case <-time.After(farewell):
	}
	return nil
}

// idle is closed once no call is under way, and keeps any more from starting.
func (s *server) idle() <-chan struct{} {
	idle := make(chan struct{})
	go func() {
		s.calls.Lock()
		close(idle)
	}()
	return idle
}

func (s *server) register(t *Tool) {
	s.mcp.AddTool(&mcp.Tool{Name: t.Name, InputSchema: &jsonschema.Schema{Type: "object"}}, s.handle)
}

func (s *server) intercept(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		if v := visitOf(req); v != nil {
			return s.handleHosted(ctx, v)
		}
		call, isCall := req.(*mcp.CallToolRequest)
		if isCall = isCall && call.Params != nil; isCall {
			if tool, _ := s.find(call.Params.Name); tool == nil {
				return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: s.Call(ctx, requestOf(call)).Text}
			}
		}
		result, err := next(ctx, method, req)
		// Our handler never fails, so this is the SDK's failure to put its question to the client.
		if isCall && err != nil && ctx.Err() == nil {
			return resultOf(s.gate.Do(ctx, requestOf(call), func(context.Context, *gate.Call) (output.Result, error) {
				return output.Result{}, policy.Refuse("the client could not ask the user, and nothing was changed: %v", err)
			})), nil
		}
		from, isPeer := req.(peer)
		if isPeer && s.control != nil && from.ClientInfo() != nil {
			s.control.SetClient(from.ClientInfo().Name)
		}
		if isPeer && !isCall && err == nil {
			return s.fill(result, from.ProtocolVersion() >= statelessEra)
		}
		return result, err
	}
}

// begin counts a call as under way until done, and cancels it if the client goes.
func (s *server) begin(ctx context.Context) (_ context.Context, done func()) {
	s.calls.RLock()
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(s.life, cancel)
	return ctx, func() {
		stop()
		cancel()
		s.calls.RUnlock()
	}
}

func (s *server) handle(ctx context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	ctx, done := s.begin(ctx)
	defer done()

	req := requestOf(call)
	if p := startProgress(ctx, call); p != nil {
		defer p.end()
		req.Progress = p.report
	}
	var asking *mcp.CallToolResult
	if canAsk(call) {
		req.Ask = func(question string) (err error) {
			asking, err = s.questions.ask(call, question)
			return err
		}
	}
	reply := s.Call(ctx, req)
	if asking != nil {
		return asking, nil
	}
	return resultOf(reply), nil
}

func resultOf(reply gate.Reply) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: reply.Text}}, IsError: reply.IsError}
}

func requestOf(call *mcp.CallToolRequest) gate.Request {
	return gate.Request{Client: clientName(call.ClientInfo()), Tool: call.Params.Name, Arguments: call.Params.Arguments}
}

func clientName(client *mcp.Implementation) string {
	if client == nil || client.Name == "" {
		return "unknown"
	}
	return client.Name
}
