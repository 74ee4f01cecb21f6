package engine

import (
	"context"
	"net"
	"net/http"
)

// After a laptop has slept or changed network, the host is up but the open connections lead
// nowhere, and nothing says so. The sign of it is a ping that is lost on a connection as old as
// the others, while one on a new connection is answered.

// keepWitness opens the probes' connection along with the first of the calls'. Over SSH they share one anyway.
func (l *link) keepWitness(ctx context.Context) {
	if l.endpoint.Local() || l.route.ssh != nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), l.endpoint.patience())
	defer cancel()
	_ = l.probe(ctx) // Only its connection is wanted.
}

// probeAfresh pings over a connection that shares nothing with the others.
func (l *link) probeAfresh(ctx context.Context) error {
	r, err := newRoute(l.endpoint)
	if err != nil {
		return err
	}
	if r.ssh != nil {
		defer r.ssh.Close()
	}
	return l.ping(ctx, &http.Transport{DisableKeepAlives: true, DialContext: func(context.Context, string, string) (net.Conn, error) {
		return r.dial(ctx)
	}})
}

// renew cuts every connection, streams too. What waits on one ends as after any cut, so a read is tried again.
func (l *link) renew() {
	l.renewals.Add(1)
	conns := l.takeConns(true)
	if l.route.ssh != nil {
		l.streams.ssh.Reset()
		l.route.ssh.Reset()
	}
	closeAll(conns)
}

// open dials, and again if a renewal ended the attempt, since nothing has been sent yet.
func (l *link) open(ctx context.Context, r route, stream bool) (*conn, error) {
	before := l.renewals.Load()
	raw, err := r.dial(ctx)
	if err != nil && l.renewals.Load() != before {
		raw, err = r.dial(ctx)
	}
	if err != nil {
		return nil, &LinkError{text: l.endpoint.explain(err)}
	}
	c := &conn{Conn: raw, link: l, stream: stream}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.conns[c] = struct{}{}
	return c, nil
}
