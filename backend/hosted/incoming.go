package hosted

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

const (
	elicit = "elicitation/create"
	// maxQuestions bounds the requests of a server that are being answered at once.
	maxQuestions = 32
)

var (
	errCannotAsk   = errors.New("this client cannot ask the user (no MCP elicitation)")
	errNotPassedOn = errors.New("MCP Ops passes on elicitation, but neither sampling nor roots")
)

// Caller is the assistant's side of a call. Either field may be nil.
type Caller struct {
	Progress func(Progress)
	// Ask puts the parameters of an elicitation to the person, and returns its result.
	Ask func(ctx context.Context, params json.RawMessage) (json.RawMessage, error)
}

// Progress is how far a call has come.
type Progress struct {
	Progress float64 `json:"progress"`
	Total    float64 `json:"total"`
	Message  string  `json:"message"`
}

// handle takes a request or a notification of the server's. It never waits for the server.
func (c *conn) handle(m message, during int64) {
	if m.ID != nil {
		c.accept(m, during)
		return
	}
	switch params := objectOf(m.Params); m.Method {
	case "notifications/progress":
		var p Progress
		if x := c.find(idOf(params["progressToken"])); x != nil && x.Progress != nil && json.Unmarshal(m.Params, &p) == nil {
			x.Progress(p)
		}
	case "notifications/tools/list_changed", "notifications/prompts/list_changed", "notifications/resources/list_changed":
		select {
		case c.changed <- struct{}{}:
		default:
		}
	case "notifications/cancelled":
		c.withdraw(params["requestId"])
	case "notifications/message":
		c.log(params.text("level") + ": " + string(params["data"]))
	}
}

func (c *conn) accept(m message, during int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.questions) >= maxQuestions || c.questions[string(m.ID)] != nil {
		return
	}
	ctx, cancel := context.WithCancel(c.life)
	c.questions[string(m.ID)] = cancel
	go func() {
		defer cancel()
		defer c.withdraw(m.ID)
		reply := message{ID: m.ID}
		switch m.Method {
		case "ping":
			reply.Result = json.RawMessage("{}")
		case elicit:
			var err error
			if reply.Result, err = c.ask(ctx, m.Params, during); err != nil {
				reply.Error = &RemoteError{Code: jsonrpc.CodeInvalidRequest, Message: err.Error()}
			}
		default:
			reply.Error = &RemoteError{Code: jsonrpc.CodeMethodNotFound, Message: errNotPassedOn.Error()}
		}
		c.tell(reply)
	}()
}

func (c *conn) withdraw(id json.RawMessage) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if cancel := c.questions[string(id)]; cancel != nil {
		cancel()
		delete(c.questions, string(id))
	}
}

// ErrCallEnded is what Ask returns if its call ended before the question could be put.
var ErrCallEnded = errors.New("the call has ended")

// ask puts a question through a call under way. Only streamable HTTP says which call it is
// about. Otherwise the latest will do, since all of them are the same person's.
func (c *conn) ask(ctx context.Context, params json.RawMessage, during int64) (json.RawMessage, error) {
	x, sure := c.asker(during)
	if x == nil {
		return nil, errCannotAsk
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if sure {
		defer context.AfterFunc(x.ctx, cancel)()
	}
	result, err := x.Ask(ctx, params)
	if errors.Is(err, ErrCallEnded) && !sure {
		return c.ask(ctx, params, 0)
	}
	return result, err
}

func (c *conn) asker(during int64) (x *exchange, sure bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if x := c.pending[during]; x != nil && x.Ask != nil {
		return x, true
	}
	var latest, count int64
	for id, x := range c.pending {
		if x.Ask != nil {
			latest, count = max(latest, id), count+1
		}
	}
	return c.pending[latest], count == 1
}
