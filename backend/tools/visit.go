package tools

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpops/backend/hosted"
)

// statelessEra is the first version of the protocol with no handshake, and no requests to the client.
const statelessEra = "2026-07-28"

// peer is what any request says of its client.
type peer interface {
	mcp.Request
	ClientInfo() *mcp.Implementation
	ClientCapabilities() *mcp.ClientCapabilities
	ProtocolVersion() string
}

// visit is a request that we answer without the SDK: a call of any tool, or a request for a hosted
// server's prompt or resource. A call that asks a stateless client questions takes several.
type visit struct {
	peer
	session *mcp.ServerSession
	request hosted.Request
	// state and answers are set when the client comes back with an answer.
	state   string
	answers mcp.InputResponseMap
}

// visitOf returns nil for a request that is the SDK's to answer.
func visitOf(req mcp.Request) *visit {
	switch req := req.(type) {
	case *mcp.CallToolRequest:
		if p := req.Params; p != nil {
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

func (v *visit) isHosted() bool { return v.request.Kind != hosted.Tools || isHosted(v.request.Name) }

func (v *visit) stateless() bool { return v.ProtocolVersion() >= statelessEra }

func (v *visit) client() string {
	if client := v.ClientInfo(); client != nil && client.Name != "" {
		return client.Name
	}
	return "unknown"
}

// canAsk reports whether the client can put any kind of question to the person.
func (v *visit) canAsk() bool {
	capabilities := v.ClientCapabilities()
	return capabilities != nil && capabilities.Elicitation != nil
}

// canConfirm reports whether it can show a form. One that names no kind of question has only forms.
func (v *visit) canConfirm() bool {
	return v.canAsk() && (v.ClientCapabilities().Elicitation.Form != nil || v.ClientCapabilities().Elicitation.URL == nil)
}

// notifier returns the means to send progress, or nil if the client did not ask for any.
func (v *visit) notifier(ctx context.Context) func(hosted.Progress) {
	token := v.GetParams().GetMeta()["progressToken"]
	if token == nil {
		return nil
	}
	return func(p hosted.Progress) {
		// A client that has gone is noticed where its input ends.
		_ = v.session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: p.Progress, Total: p.Total, Message: p.Message})
	}
}

// answer returns the answer that a stateless client has come back with, which is null if there is none.
func (v *visit) answer() json.RawMessage {
	answer, _ := json.Marshal(v.answers[answerKey]) //nolint:errchkjson // What was decoded encodes.
	return answer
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
