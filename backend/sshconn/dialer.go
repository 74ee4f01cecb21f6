// Package sshconn opens connections to a remote Docker engine over SSH.
//
// Each connection is one `docker system dial-stdio` session, and sessions share
// SSH connections ("links"). The system ssh resolves the user's config, and also
// carries the traffic when that config asks for more than x/crypto/ssh can do.
package sshconn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"
)

// Dialer opens connections to one target. It is safe for concurrent use.
type Dialer struct {
	settings settings

	mu   sync.Mutex
	pool *pool // nil once closed
}

type settings struct {
	endpoint endpoint
	command  string

	timeout   time.Duration
	keepalive time.Duration // between probes; three without an answer end a link
	idle      time.Duration // how long an unused link is kept
}

// New validates t. It does no I/O.
func New(t Target) (*Dialer, error) {
	e, command, err := t.parse()
	if err != nil {
		return nil, err
	}
	s := settings{
		endpoint:  e,
		command:   command,
		timeout:   cmp.Or(max(t.Timeout, 0), 5*time.Second),
		keepalive: 15 * time.Second,
		idle:      5 * time.Minute,
	}
	return &Dialer{settings: s, pool: newPool(s)}, nil
}

// DialContext opens one connection to the engine; ctx bounds only the dial. The
// connection has a CloseWrite method. If the remote command fails, reading
// returns a [*CommandError].
func (d *Dialer) DialContext(ctx context.Context) (net.Conn, error) {
	d.mu.Lock()
	p := d.pool
	d.mu.Unlock()
	if p == nil {
		return nil, net.ErrClosed
	}
	c, err := p.dial(ctx)
	if err != nil {
		return nil, err
	}
	return c, nil
}

// Reset drops every connection and fails the dials in progress. Later dials
// start afresh.
func (d *Dialer) Reset() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.pool != nil {
		d.pool.scope.close()
		d.pool = newPool(d.settings)
	}
}

// Close ends every connection and child process before it returns.
func (d *Dialer) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.pool != nil {
		d.pool.scope.close()
		d.pool = nil
	}
	return nil
}

var errLost = errors.New("the SSH connection was lost")

// timeoutError is a net.Error, so that callers can tell a silent host from one
// that refuses.
type timeoutError time.Duration

func (e timeoutError) Error() string {
	return fmt.Sprintf("no answer over SSH within %s; for a slow proxy or a hardware key, raise this host's timeout", time.Duration(e))
}

func (timeoutError) Timeout() bool   { return true }
func (timeoutError) Temporary() bool { return true }
func (timeoutError) Unwrap() error   { return context.DeadlineExceeded }
