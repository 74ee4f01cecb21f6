package engine

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"
)

// maxReadWait bounds the wait for the start of an answer to a read. An engine can
// answer pings and still hang on one container's lock.
const maxReadWait = 50 * time.Second

var errStuck = errors.New("the engine is up but did not answer this request in 50s; it may be stuck on a container")

// RoundTrip sends one request under the watchdog.
func (l *link) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(req.Context())
	if req.Method == http.MethodGet {
		defer time.AfterFunc(maxReadWait, func() { cancel(errStuck) }).Stop()
	}
	unwatch := func() {}
	// The first ping has the host's whole timeout as its own deadline.
	if !strings.HasSuffix(req.URL.Path, "/_ping") {
		unwatch = l.watchdog.watch(cancel)
	}
	done := sync.OnceFunc(func() {
		unwatch()
		cancel(nil)
	})
	resp, err := l.calls.RoundTrip(req.WithContext(ctx))
	if err != nil {
		defer done()
		if req.Context().Err() != nil {
			return nil, err
		}
		return nil, hiddenError{l.failure(ctx, err)}
	}
	resp.Body = &body{ReadCloser: resp.Body, done: done, fail: func(err error) error {
		if req.Context().Err() != nil {
			return err
		}
		return l.failure(ctx, err)
	}}
	return resp, nil
}

// failure names what ended a request that its caller had not cancelled.
func (l *link) failure(ctx context.Context, err error) *LinkError {
	if errors.Is(context.Cause(ctx), errStuck) {
		return &LinkError{text: errStuck.Error()}
	}
	if ctx.Err() != nil {
		return &LinkError{text: l.silence().text, cut: true}
	}
	l.forget()
	if undialled, ok := errors.AsType[*LinkError](err); ok {
		return undialled
	}
	return &LinkError{text: l.endpoint.explain(err), cut: true}
}

// body keeps the watchdog on a response until it has been read.
type body struct {
	io.ReadCloser
	done func()
	fail func(error) error
}

func (b *body) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = b.fail(err)
	}
	return n, err
}

func (b *body) Close() error {
	defer b.done()
	return b.ReadCloser.Close()
}

func (l *link) dial(ctx context.Context, _, _ string) (net.Conn, error) {
	// net/http lets a dial outlive its request, so it needs a limit of its own. It is
	// longer than the host's: whether that is silent is for the watchdog to say.
	ctx, cancel := context.WithTimeout(ctx, l.endpoint.patience()+maxReadWait)
	defer cancel()
	c, err := l.open(ctx, l.route, false)
	if err != nil {
		return nil, err
	}
	return c, nil
}

// conn tells the watchdog whenever the host is heard from.
type conn struct {
	net.Conn
	link   *link
	stream bool
}

func (c *conn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if n > 0 {
		c.link.watchdog.heard()
	}
	return n, err
}

// CloseWrite ends the input of a hijacked stream.
func (c *conn) CloseWrite() error {
	if half, ok := c.Conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return nil
}

func (c *conn) Close() error {
	c.link.mu.Lock()
	delete(c.link.conns, c)
	c.link.mu.Unlock()
	return c.Conn.Close()
}
