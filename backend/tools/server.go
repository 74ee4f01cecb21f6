package tools

import (
	"bufio"
	"context"
	"io"
	"log/slog"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpops/backend/control"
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
	s.registerPrompts()
	var err error
	if s.control, err = control.Listen(r.gate.Source().State, r.gate.Source().Path, &r.shells); err != nil {
		slog.Warn("this server's shells will not show in `docker mcpops session ls`", "error", err)
	} else {
		defer s.control.Close()
	}
	s.mcp.AddReceivingMiddleware(s.intercept)
	s.offer = s.current()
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

// intercept answers all calls of tools itself. Unlike the SDK, it can refuse a tool that is not listed
// with the reason and an audit entry, and it decides what is listed as the client asks.
func (s *server) intercept(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		if v := visitOf(req); v != nil {
			if s.introduce(v); v.isHosted() {
				return s.handleHosted(ctx, v)
			}
			return s.handleOwn(ctx, v)
		}
		result, err := next(ctx, method, req)
		from, isPeer := req.(peer)
		if !isPeer || err != nil {
			return result, err
		}
		s.introduce(from)
		return s.fill(result, from.ProtocolVersion() >= statelessEra)
	}
}

// introduce gives the control socket the client's name.
func (s *server) introduce(from peer) {
	if client := from.ClientInfo(); client != nil && s.control != nil {
		s.control.SetClient(client.Name)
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
