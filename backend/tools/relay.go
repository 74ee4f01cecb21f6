package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpops/backend/hosted"
	"mcpops/backend/policy"
)

// statelessEra is the first version of the protocol with no handshake, and no requests to the client.
const statelessEra = "2026-07-28"

// rawResult is a result whose fields the SDK does not get to decode, and so cannot lose.
type rawResult struct {
	mcp.ResultBase
	fields hosted.Result
}

func (r *rawResult) MarshalJSON() ([]byte, error) {
	// The SDK has added to Meta what the era asks for.
	if len(r.Meta) > 0 {
		var own map[string]json.RawMessage
		_ = json.Unmarshal(r.fields["_meta"], &own) // Few results have any.
		for key, value := range own {
			r.Meta[key] = value
		}
		meta, err := json.Marshal(r.Meta)
		if err != nil {
			return nil, err
		}
		r.fields["_meta"] = meta
	}
	out := []byte("{")
	for key, value := range r.fields {
		name, _ := json.Marshal(key) //nolint:errchkjson // A string always encodes.
		out = append(append(append(append(out, name...), ':'), value...), ',')
	}
	return append(bytes.TrimSuffix(out, []byte(",")), '}'), nil
}

// peer is what any request says of its client.
type peer interface {
	mcp.Request
	ClientInfo() *mcp.Implementation
	ClientCapabilities() *mcp.ClientCapabilities
	ProtocolVersion() string
}

// visit is one request of the client's for a hosted server. A call that asks a stateless client questions takes several.
type visit struct {
	peer
	session *mcp.ServerSession
	request hosted.Request
	// state and answers are set when the client comes back with an answer.
	state   string
	answers mcp.InputResponseMap
}

// visitOf returns nil for a request that is not for a hosted server.
func visitOf(req mcp.Request) *visit {
	switch req := req.(type) {
	case *mcp.CallToolRequest:
		if p := req.Params; p != nil && isHosted(p.Name) {
			return &visit{req, req.Session, hosted.Request{Kind: hosted.Tools, Name: p.Name, Arguments: p.Arguments}, p.RequestState, p.InputResponses}
		}
	case *mcp.GetPromptRequest:
		if p := req.Params; p != nil && strings.Contains(p.Name, hosted.Separator) {
			arguments, _ := json.Marshal(p.Arguments) //nolint:errchkjson // Strings always encode.
			return &visit{req, req.Session, hosted.Request{Kind: hosted.Prompts, Name: p.Name, Arguments: arguments}, p.RequestState, p.InputResponses}
		}
	case *mcp.ReadResourceRequest:
		if p := req.Params; p != nil {
			return &visit{req, req.Session, hosted.Request{Kind: hosted.Resources, Name: p.URI}, p.RequestState, p.InputResponses}
		}
	}
	return nil
}

func (v *visit) stateless() bool { return v.ProtocolVersion() >= statelessEra }

func (s *server) handleHosted(ctx context.Context, v *visit) (mcp.Result, error) {
	capabilities := v.ClientCapabilities()
	asks := capabilities != nil && capabilities.Elicitation != nil
	if v.state != "" || asks && v.stateless() {
		return s.fly(ctx, v)
	}
	var progress relayedProgress
	defer progress.follow(ctx, v)()
	req := v.request
	if req.Progress = progress.sink(); asks {
		req.Ask = v.elicit
	}
	return v.resultOf(s.relayFor(ctx, v, req))
}

func (s *server) relayFor(ctx context.Context, v *visit, req hosted.Request) relayed {
	ctx, done := s.begin(ctx)
	defer done()
	return s.relay(ctx, clientName(v.ClientInfo()), req, confirmThrough(ctx, req.Caller))
}

// confirmThrough puts our own question the way that a server's goes. It returns nil if the client cannot ask.
func confirmThrough(ctx context.Context, caller hosted.Caller) func(string) error {
	if caller.Ask == nil {
		return nil
	}
	return func(text string) error {
		var answer mcp.ElicitResult
		data, err := json.Marshal(mcp.ElicitParams{Mode: "form", Message: text, RequestedSchema: json.RawMessage(`{"type":"object","properties":{}}`)})
		if err == nil {
			data, err = caller.Ask(ctx, data)
		}
		if err != nil {
			return policy.Refuse("the client could not ask the user, and nothing was changed: %v", err)
		}
		if json.Unmarshal(data, &answer) != nil || answer.Action != "accept" {
			return policy.ErrDeclined
		}
		return nil
	}
}

// elicit asks a client of the handshake era.
func (v *visit) elicit(ctx context.Context, question json.RawMessage) (json.RawMessage, error) {
	var params mcp.ElicitParams
	if err := json.Unmarshal(question, &params); err != nil {
		return nil, err
	}
	answer, err := v.session.Elicit(ctx, &params)
	if err != nil {
		return nil, err
	}
	return json.Marshal(answer)
}

func (v *visit) resultOf(out relayed) (mcp.Result, error) {
	remote, isRemote := errors.AsType[*hosted.RemoteError](out.err)
	_, unknown := errors.AsType[hosted.UnknownError](out.err)
	switch fields := out.result; {
	case fields != nil && v.stateless():
		if fields["resultType"] = []byte(`"complete"`); v.request.Kind == hosted.Resources {
			// The policy may change at any moment, so nothing is to be kept.
			fields["ttlMs"], fields["cacheScope"] = []byte("0"), []byte(`"private"`)
		}
		return &rawResult{fields: fields}, nil
	case fields != nil:
		// Before the stateless era it could only be an object.
		if !bytes.HasPrefix(fields["structuredContent"], []byte("{")) {
			delete(fields, "structuredContent")
		}
		return &rawResult{fields: fields}, nil
	case isRemote:
		return nil, &jsonrpc.Error{Code: remote.Code, Message: remote.Message, Data: remote.Data}
	case unknown && v.request.Name != callToolName:
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: out.reply.Text}
	case v.request.Kind != hosted.Tools:
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: out.reply.Text}
	}
	text, err := json.Marshal(resultOf(out.reply).Content)
	if err != nil {
		return nil, err
	}
	return v.resultOf(relayed{result: hosted.Result{"content": text, "isError": []byte("true")}})
}

// relayedProgress passes a hosted call's progress to whichever request is waiting for it.
type relayedProgress struct {
	mu   sync.Mutex
	send func(hosted.Progress)
	last float64
	sent bool
}

// follow sends progress to a request that asked for it, until stop, which must come before its result.
func (p *relayedProgress) follow(ctx context.Context, v *visit) (stop func()) {
	set := func(send func(hosted.Progress)) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.send = send
	}
	if token := v.GetParams().GetMeta()["progressToken"]; token != nil {
		set(func(now hosted.Progress) {
			// A client that has gone is noticed where its input ends.
			_ = v.session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: now.Progress, Total: now.Total, Message: now.Message})
		})
	}
	return func() { set(nil) }
}

// sink returns nil if the client did not ask for progress.
func (p *relayedProgress) sink() func(hosted.Progress) {
	if p.send == nil {
		return nil
	}
	return func(now hosted.Progress) {
		p.mu.Lock()
		defer p.mu.Unlock()
		// Progress must rise, also while the server starts and has no figure to give.
		if p.sent && now.Progress <= p.last {
			now.Progress = p.last + 1.0/1024
		}
		if p.last, p.sent = now.Progress, true; p.send != nil {
			p.send(now)
		}
	}
}
