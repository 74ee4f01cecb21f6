package tools

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpops/backend/gate"
)

// handleOwn answers a call of one of our own tools. A question to the person ends the call, which is
// then made again with the answer, so that the policy and the containers are looked at anew.
func (s *server) handleOwn(ctx context.Context, v *visit) (mcp.Result, error) {
	ctx, done := s.begin(ctx)
	defer done()

	req := gate.Request{Client: v.client(), Tool: v.request.Name, Arguments: v.request.Arguments}
	if tool, _ := s.find(req.Tool); tool == nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: s.Call(ctx, req).Text}
	}
	if send := v.notifier(ctx); send != nil {
		p := startProgress(send)
		defer p.end()
		req.Progress = p.report
	}
	if !v.canConfirm() {
		return v.textResult(s.Call(ctx, req)), nil
	}
	if v.state != "" {
		return v.textResult(s.callAnswered(ctx, req, v.state, verdict(v.answer(), nil))), nil
	}

	var key string
	var form json.RawMessage
	req.Ask = func(text string) error {
		key, form = s.questions.add(req, text), confirmation(text)
		return gate.ErrAsked
	}
	switch reply := s.Call(ctx, req); {
	case key == "":
		return v.textResult(reply), nil
	case v.stateless():
		return inputRequired(key, form)
	default:
		return v.textResult(s.callAnswered(ctx, req, key, verdict(v.elicit(ctx, form)))), nil
	}
}

// callAnswered makes a call again, with the verdict on the question that has that key.
func (s *server) callAnswered(ctx context.Context, req gate.Request, key string, verdict error) gate.Reply {
	req.Ask = func(text string) error { return cmp.Or(s.questions.redeem(key, req, text), verdict) }
	return s.Call(ctx, req)
}
