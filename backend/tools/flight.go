package tools

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpops/backend/hosted"
)

// flight is a hosted call for a stateless client, which can be asked only in a result. The call
// then waits here, under a random key that is used once, for the client to repeat its request with the answer.
type flight struct {
	kind     hosted.Kind
	name     string
	cancel   context.CancelFunc
	progress relayedProgress
	asks     chan inquiry
	// done is closed once out is set.
	done chan struct{}
	out  relayed

	// open is the question that the client has, and expiry ends the call if no answer comes.
	open   inquiry
	expiry *time.Timer
}

type inquiry struct {
	params json.RawMessage
	answer chan json.RawMessage
}

func (s *server) fly(ctx context.Context, v *visit) (mcp.Result, error) {
	f := &flight{kind: v.request.Kind, name: v.request.Name, asks: make(chan inquiry), done: make(chan struct{})}
	if v.state == "" {
		defer f.progress.follow(ctx, v)()
		var life context.Context
		life, f.cancel = context.WithCancel(s.life)
		req := v.request
		req.Progress, req.Ask = f.progress.sink(), f.ask
		go func() {
			defer f.cancel()
			f.out = s.relayFor(life, v, req)
			close(f.done)
		}()
	} else {
		if f = s.resume(v); f == nil {
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "the answer is not for this call, or came too late; call again to be asked anew"}
		}
		defer f.progress.follow(ctx, v)()
		f.open.answer <- v.answer()
	}
	select {
	case <-f.done:
		return v.relayedResult(f.out)
	case f.open = <-f.asks:
		return s.park(f)
	case <-ctx.Done():
		f.cancel()
		return nil, ctx.Err()
	}
}

func (s *server) park(f *flight) (mcp.Result, error) {
	key := rand.Text()
	f.expiry = time.AfterFunc(answerWait, func() {
		s.flights.Delete(key)
		f.cancel()
	})
	s.flights.Store(key, f)
	return inputRequired(key, f.open.params)
}

func (s *server) resume(v *visit) *flight {
	parked, _ := s.flights.LoadAndDelete(v.state)
	f, ok := parked.(*flight)
	if !ok {
		return nil
	}
	if f.expiry.Stop(); f.kind != v.request.Kind || f.name != v.request.Name {
		f.cancel()
		return nil
	}
	return f
}

func (f *flight) ask(ctx context.Context, params json.RawMessage) (json.RawMessage, error) {
	q := inquiry{params, make(chan json.RawMessage, 1)}
	select {
	case f.asks <- q:
	case <-f.done:
		return nil, hosted.ErrCallEnded
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	select {
	case answer := <-q.answer:
		if string(answer) == "null" {
			return nil, errors.New("the client came back with no answer")
		}
		return answer, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(answerWait):
		return nil, errors.New("the user did not answer")
	}
}
