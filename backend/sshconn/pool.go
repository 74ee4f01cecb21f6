package sshconn

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

const (
	// defaultSessions is sshd's default MaxSessions.
	defaultSessions = 10
	// maxStartups leaves room for other clients under sshd's default of 10
	// unauthenticated connections.
	maxStartups = 4
)

// pool hands out sessions and makes the links that they need. Links are made in
// the background, so a caller that gives up does not fail the others.
type pool struct {
	settings
	scope *scope

	mu       sync.Mutex
	links    []*link
	spare    []*conn // made by the system ssh and not yet claimed
	sessions int     // per link; lowered when the server refuses one
	startups int     // connects allowed at once: 1 until the host has answered
	crowded  bool    // the server has dropped a new connection
	pending  int     // connects in progress
	waiting  int     // dials that have no session yet
	changed  chan struct{}
	failures int // a dial fails with err if this grows while it waits
	err      error
}

func newPool(s settings) *pool {
	return &pool{settings: s, scope: newScope(), sessions: defaultSessions, startups: 1, changed: make(chan struct{})}
}

func (p *pool) dial(ctx context.Context) (*conn, error) {
	for {
		l, c, err := p.acquire(ctx)
		if l == nil {
			return c, err
		}
		// Nothing has reached the engine yet, so another try is always safe.
		if c, err = p.open(ctx, l); !errors.Is(err, errTryAgain) {
			return c, err
		}
	}
}

// acquire waits for a slot on a link, or for a connection from the system ssh.
func (p *pool) acquire(ctx context.Context) (*link, *conn, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.waiting++
	defer func() { p.waiting-- }()
	for failures := p.failures; ; {
		switch {
		case ctx.Err() != nil:
			return nil, nil, ctx.Err()
		case p.scope.ctx.Err() != nil:
			return nil, nil, errLost
		case len(p.spare) > 0:
			c := p.spare[0]
			p.spare = p.spare[1:]
			return nil, c, nil
		}
		for _, l := range p.links {
			if l.slots < p.sessions {
				l.slots++
				l.users++
				return l, nil, nil
			}
		}
		if p.failures != failures {
			return nil, nil, p.err
		}
		if p.pending < p.startups && p.pending*p.sessions < p.waiting {
			p.pending++
			go p.grow()
		}
		changed := p.changed
		p.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		case <-p.scope.ctx.Done():
		}
		p.mu.Lock()
	}
}

// update changes the pool under its lock and wakes the waiting dials.
func (p *pool) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
	close(p.changed)
	p.changed = make(chan struct{})
}

// fail ends the dials that are waiting. The caller is inside update.
func (p *pool) fail(err error) {
	p.failures++
	p.err = err
	p.startups = 1
}

// grow makes one more link or, through the system ssh, one more connection.
func (p *pool) grow() {
	l, c, err := p.connect()
	p.update(func() {
		p.pending--
		if errors.Is(err, errDropped) {
			p.crowded, p.startups = true, 1
			if p.pending > 0 {
				return // our own connects may be the crowd; the last one decides
			}
		}
		if err != nil {
			p.fail(err)
			return
		}
		if !p.crowded {
			p.startups = maxStartups
		}
		if c != nil {
			p.sessions = 1
			p.spare = append(p.spare, c)
			time.AfterFunc(time.Second, func() { p.discard(c) })
			return
		}
		if len(p.links) == 0 {
			p.sessions = defaultSessions // the server may have changed
		}
		p.links = append(p.links, l)
		l.idle = time.AfterFunc(p.idle, func() { p.closeIfIdle(l) })
		go func() {
			l.keepAlive(p.keepalive)
			p.drop(l)
		}()
	})
}

// discard closes c if the dial that asked for it has gone.
func (p *pool) discard(c *conn) {
	p.update(func() {
		if i := slices.Index(p.spare, c); i >= 0 {
			p.spare = slices.Delete(p.spare, i, i+1)
			c.Close()
		}
	})
}

func (p *pool) drop(l *link) { p.update(func() { p.remove(l) }) }

func (p *pool) closeIfIdle(l *link) {
	p.update(func() {
		if l.users == 0 {
			p.remove(l)
		}
	})
}

func (p *pool) remove(l *link) {
	p.links = slices.DeleteFunc(p.links, func(other *link) bool { return other == l })
	if len(p.links) == 0 {
		p.startups = 1
	}
	l.idle.Stop()
	l.close()
}
