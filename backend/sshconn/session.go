package sshconn

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/crypto/ssh"
)

var errTryAgain = errors.New("try another link")

// open starts a session in the slot that acquire reserved on l.
func (p *pool) open(ctx context.Context, l *link) (*conn, error) {
	type result struct {
		conn *conn
		err  error
	}
	done := make(chan result)
	gone := make(chan struct{})
	defer close(gone)
	go func() {
		c, err := p.startSession(l)
		select {
		case done <- result{c, err}:
		case <-gone:
			if c != nil {
				c.Close()
			}
		}
	}()
	// The caller gets the time to find out first whether a new link would do.
	heard, limit := l.reads.Load(), 2*p.timeout
	select {
	case r := <-done:
		return r.conn, r.err
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(limit):
		// A busy link still carries other people's shells; only a silent one goes.
		if l.reads.Load() != heard {
			return nil, timeoutError(limit)
		}
		// If it once worked, the network may have changed under it.
		if l.served.Load() {
			p.drop(l)
			return nil, errTryAgain
		}
		p.update(func() {
			p.remove(l)
			p.fail(timeoutError(limit))
		})
		return nil, timeoutError(limit)
	}
}

// startSession gives the slot back if it fails, and learns from the failure what the server allows.
func (p *pool) startSession(l *link) (*conn, error) {
	leave := func() {
		if l.users--; l.users == 0 && slices.Contains(p.links, l) {
			l.idle.Reset(p.idle)
		}
	}
	// sshd counts a session until its command exits, which is after we close it.
	s, err := l.start(p.command, func() { p.update(func() { l.slots-- }) })
	if err == nil {
		return newConn(s, func() { p.update(leave) }), nil
	}
	_, refused := errors.AsType[*ssh.OpenChannelError](err)
	err = errTryAgain
	p.update(func() {
		l.slots--
		leave()
		switch {
		case refused && (l.slots > 0 || l.served.Load()):
			p.sessions = min(p.sessions, max(l.slots, 1))
			if l.slots == 0 {
				p.remove(l)
			}
		case refused:
			err = errors.New("the SSH server allows this user no sessions: check MaxSessions in its sshd_config")
			p.remove(l)
			p.fail(err)
		default:
			p.remove(l)
			if !l.served.Load() {
				err = errLost
			}
		}
	})
	return nil, err
}
