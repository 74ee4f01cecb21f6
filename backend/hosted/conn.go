package hosted

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// noticeWait bounds the sending of a message that nothing waits for.
const noticeWait = 5 * time.Second

var errTooLarge = fmt.Errorf("the result is over the limit of %d MB for hosted servers; ask for less", maxMessageBytes>>20)

// errSessionGone means that the server did not take the request, so a new session may send it.
var errSessionGone = errors.New("the server no longer knows this session")

// message is any JSON-RPC message.
type message struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   *RemoteError    `json:"error,omitempty"`

	// header is what HTTP repeats of a request.
	header http.Header
}

// isRequest is false for an answer and for a notification.
func (m message) isRequest() bool { return m.Method != "" && m.ID != nil }

// RemoteError is a server's own answer that a request failed.
type RemoteError jsonrpc.Error

func (e *RemoteError) Error() string { return fmt.Sprintf("%s (error %d)", e.Message, e.Code) }

// transport carries messages to a server, and hands those that come back to [conn.receive].
type transport interface {
	send(ctx context.Context, m message) error
}

// conn is a JSON-RPC connection. It outlives lines that it cannot read, and decodes no result.
type conn struct {
	// life ends with the connection, and its cause is why.
	life      context.Context
	end       context.CancelCauseFunc
	transport transport
	log       func(line string)
	// changed has a value when one of the server's lists has changed.
	changed chan struct{}

	mu      sync.Mutex
	lastID  int64
	pending map[int64]*exchange
	// disowned is set once the server has forgotten the session. No request is sent after that.
	disowned bool
	// questions cancels each of the server's own requests.
	questions map[string]context.CancelFunc
}

// exchange is a request that awaits its answer.
type exchange struct {
	Caller
	ctx    context.Context
	answer chan answer
	// untaken is set, under the connection's lock, if the server cannot have acted on the request.
	untaken bool
}

type answer struct {
	result json.RawMessage
	err    error
}

func newConn(ctx context.Context) *conn {
	c := &conn{
		log: func(string) {}, changed: make(chan struct{}, 1),
		pending: map[int64]*exchange{}, questions: map[string]context.CancelFunc{},
	}
	c.life, c.end = context.WithCancelCause(ctx)
	return c
}

// request sends a request once, and waits for its answer. The id is the progress token too.
func (c *conn) request(ctx context.Context, method string, header http.Header, caller Caller, params func(id json.RawMessage) json.RawMessage) (json.RawMessage, error) {
	x := &exchange{Caller: caller, ctx: ctx, answer: make(chan answer, 1)}
	c.mu.Lock()
	c.lastID++
	n, disowned := c.lastID, c.disowned
	c.pending[n], x.untaken = x, disowned
	c.mu.Unlock()
	defer c.take(n)

	id := strconv.AppendInt(nil, n, 10)
	if !disowned {
		if err := c.transport.send(ctx, message{Version: "2.0", ID: id, Method: method, Params: params(id), header: header}); err != nil {
			return nil, err
		}
	}
	select {
	case a := <-x.answer:
		return a.result, a.err
	case <-c.life.Done():
		// A server may answer and exit in one breath.
		if len(x.answer) > 0 {
			a := <-x.answer
			return a.result, a.err
		}
		return nil, c.fateOf(x)
	case <-ctx.Done():
		go c.tell(message{Method: "notifications/cancelled", Params: encode(object{"requestId": id})})
		return nil, context.Cause(ctx)
	}
}

// fateOf is the error of a request that the connection's end left unanswered.
func (c *conn) fateOf(x *exchange) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if cause := context.Cause(c.life); x.untaken || !errors.Is(cause, errSessionGone) {
		return cause
	}
	return errCut
}

// disown ends the connection because the server has refused a request as one of an unknown session.
// The others under way first get time for their own answers, since only a refused one may be sent again.
func (c *conn) disown(id int64) {
	c.mu.Lock()
	c.disowned = true
	if x := c.pending[id]; x != nil {
		x.untaken = true
	}
	c.mu.Unlock()

	ctx, cancel := context.WithTimeout(c.life, noticeWait)
	defer cancel()
	for c.awaitsServer() {
		if !sleep(ctx, 10*time.Millisecond) {
			break
		}
	}
	c.end(errSessionGone)
}

func (c *conn) awaitsServer() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, x := range c.pending {
		if !x.untaken {
			return true
		}
	}
	return false
}

// tell sends a message that has no answer. If that fails, so will the next request, which can say so.
func (c *conn) tell(m message) {
	ctx, cancel := context.WithTimeout(c.life, noticeWait)
	defer cancel()
	m.Version = "2.0"
	_ = c.transport.send(ctx, m)
}

func idOf(raw json.RawMessage) int64 {
	n, _ := strconv.ParseInt(string(bytes.Trim(raw, `"`)), 10, 64) // No request of ours is 0.
	return n
}

func (c *conn) take(id int64) *exchange {
	c.mu.Lock()
	defer c.mu.Unlock()
	x := c.pending[id]
	delete(c.pending, id)
	return x
}

func (c *conn) find(id int64) *exchange {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.pending[id]
}

// settle answers a request, unless it has had its answer.
func (c *conn) settle(id int64, result json.RawMessage, err error) {
	if x := c.take(id); x != nil {
		x.answer <- answer{result, err}
	}
}

// receive takes whatever the server wrote. During is the request whose stream it came on, or 0.
func (c *conn) receive(f frame, during int64) {
	// Raw JSON is passed on as it is, and a strict client takes bad UTF-8 for a broken connection.
	if !utf8.Valid(f.data) {
		f.data = bytes.ToValidUTF8(f.data, []byte("\ufffd"))
	}
	// A colour code or a prompt has no line of its own.
	start := max(0, bytes.IndexByte(f.data, '{'))
	var m message
	err := json.Unmarshal(f.data[start:], &m)
	if m.Version != "2.0" || m.Method == "" && m.ID == nil {
		start = len(f.data)
	}
	if noise := bytes.TrimSpace(f.data[:start]); len(noise) > 0 {
		c.log(string(noise))
	}
	switch {
	case start == len(f.data):
	case m.Method != "":
		c.handle(m, during)
	case f.tooLarge:
		c.settle(idOf(m.ID), nil, errTooLarge)
	case err != nil || m.Error == nil && m.Result == nil:
		c.settle(idOf(m.ID), nil, errors.New("the server's answer is not valid JSON-RPC"))
	case m.Error != nil:
		c.settle(idOf(m.ID), nil, m.Error)
	default:
		c.settle(idOf(m.ID), m.Result, nil)
	}
}

// sleep reports whether the time passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
