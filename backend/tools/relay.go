package tools

import (
	"bytes"
	"context"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpops/backend/hosted"
)

func (s *server) handleHosted(ctx context.Context, v *visit) (mcp.Result, error) {
	if v.state != "" || v.canAsk() && v.stateless() {
		return s.fly(ctx, v)
	}
	var progress relayedProgress
	defer progress.follow(ctx, v)()
	req := v.request
	if req.Progress = progress.sink(); v.canAsk() {
		req.Ask = v.elicit
	}
	return v.relayedResult(s.relayFor(ctx, v, req))
}

func (s *server) relayFor(ctx context.Context, v *visit, req hosted.Request) relayed {
	ctx, done := s.begin(ctx)
	defer done()
	var confirm func(string) error
	if req.Ask != nil && v.canConfirm() {
		// Our own question goes the way that a server's does.
		confirm = func(text string) error { return verdict(req.Ask(ctx, confirmation(text))) }
	}
	return s.relay(ctx, v.client(), req, confirm)
}

func (v *visit) relayedResult(out relayed) (mcp.Result, error) {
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
	return v.textResult(out.reply), nil
}
