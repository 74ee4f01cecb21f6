package tools

import (
	"context"
	"io"
	"reflect"
	"sync"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpops/backend/gate"
	"mcpops/backend/policy"
)

const (
	// watchInterval is how soon a change of policy is announced. It holds from the next call regardless.
	watchInterval = 300 * time.Millisecond
	// farewell is how long cancelled calls get to reach the audit log once the client has gone.
	farewell = 200 * time.Millisecond
)

// server is the MCP face of a runner.
type server struct {
	*Runner
	mcp       *mcp.Server
	questions questions
	// life ends when the client goes.
	life context.Context

	mu    sync.Mutex
	offer offer
}

// Serve speaks MCP on a pair of streams until the input or ctx ends.
func (r *Runner) Serve(ctx context.Context, in io.ReadCloser, out io.WriteCloser, version string) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// Until the config has been valid once, the reads are offered: their refusal says what is wrong with it.
	s := &server{Runner: r, life: ctx, offer: offer{highest: policy.Read}}
	s.mcp = mcp.NewServer(&mcp.Implementation{Name: "mcpops", Title: "MCP Ops", Version: version}, &mcp.ServerOptions{
		Instructions: instructions,
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{ListChanged: true}},
	})
	// The SDK gets every tool, so that one which is not listed is refused by the gate, with
	// the reason and an audit entry. What is listed is decided as the client asks.
	for _, t := range r.tools {
		s.register(t)
	}
	s.mcp.AddReceivingMiddleware(s.intercept)
	s.refresh()
	go s.watch(ctx)

	done := make(chan error, 1)
	go func() { done <- s.mcp.Run(ctx, &mcp.IOTransport{Reader: hangUp{in, cancel}, Writer: out}) }()
	select {
	case err := <-done:
		if ctx.Err() == nil {
			return err
		}
	case <-ctx.Done():
		select {
		case <-done:
		case <-time.After(farewell):
		}
	}
	return nil
}

// hangUp cancels at the end of the input, where the SDK would wait for the calls under way.
type hangUp struct {
	io.ReadCloser
	cancel func()
}

func (h hangUp) Read(p []byte) (int, error) {
	n, err := h.ReadCloser.Read(p)
	if err != nil {
		h.cancel()
	}
	return n, err
}

func (s *server) register(t *Tool) {
	s.mcp.AddTool(&mcp.Tool{Name: t.Name, InputSchema: &jsonschema.Schema{Type: "object"}}, s.handle)
}

func (s *server) intercept(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		if call, ok := req.(*mcp.CallToolRequest); ok && call.Params != nil {
			if tool, _ := s.find(call.Params.Name); tool == nil {
				return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: s.Call(ctx, requestOf(call)).Text}
			}
		}
		result, err := next(ctx, method, req)
		if list, ok := result.(*mcp.ListToolsResult); ok && err == nil {
			list.Tools = s.listing(s.refresh())
		}
		return result, err
	}
}

func (s *server) handle(ctx context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.life, cancel)()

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
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: reply.Text}}, IsError: reply.IsError}, nil
}

func requestOf(call *mcp.CallToolRequest) gate.Request {
	req := gate.Request{Client: "unknown", Tool: call.Params.Name, Arguments: call.Params.Arguments}
	if client := call.ClientInfo(); client != nil && client.Name != "" {
		req.Client = client.Name
	}
	return req
}

// refresh returns what is on offer now, and announces it if that has changed.
func (s *server) refresh() offer {
	s.mu.Lock()
	defer s.mu.Unlock()
	if set, err := s.gate.Hosts(); err == nil {
		if now := offerOf(set); !reflect.DeepEqual(now, s.offer) {
			s.offer = now
			// Adding a tool again is how the SDK is made to notify.
			s.register(s.tools[0])
		}
	}
	return s.offer
}

func (s *server) watch(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(watchInterval):
			s.refresh()
		}
	}
}
