package sshconn

import (
	"fmt"
	"io"
	"net"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"
)

// link is one authenticated SSH connection.
type link struct {
	client *ssh.Client
	env    []envVar
	close  func()
	reads  atomic.Int64 // grows whenever the server is heard
	served atomic.Bool  // a session has been opened

	// Guarded by the pool.
	slots int // sessions that the server counts
	users int // sessions that a caller still holds
	idle  *time.Timer
}

// envVar is the payload of an "env" request.
type envVar struct{ Name, Value string }

type countingConn struct {
	net.Conn
	reads *atomic.Int64
}

func (c countingConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if n > 0 {
		c.reads.Add(1)
	}
	return n, err
}

// keepAlive returns when the link has closed or gone silent. Any traffic counts
// as an answer, since a reply can queue behind a large log.
func (l *link) keepAlive(interval time.Duration) {
	closed := make(chan struct{})
	go func() {
		_ = l.client.Wait()
		close(closed)
	}()
	tick := time.NewTicker(interval)
	defer tick.Stop()
	var heard int64
	for missed := 0; missed < 3; {
		select {
		case <-closed:
			return
		case <-tick.C:
		}
		if now := l.reads.Load(); now != heard {
			heard, missed = now, 0
		} else {
			missed++
		}
		go func() { _, _, _ = l.client.SendRequest("keepalive@openssh.com", true, nil) }()
	}
}

// start runs command in a new session. Unless it returns an error, it calls
// ended once the server is done with the session.
func (l *link) start(command string, ended func()) (*stream, error) {
	ch, requests, err := l.client.OpenChannel("session", nil)
	if err != nil {
		return nil, err
	}
	l.served.Store(true)
	s := &stream{
		stdout:     ch,
		stdin:      ch,
		closeWrite: ch.CloseWrite,
		close:      func() { _ = ch.Close() },
		done:       make(chan struct{}),
	}
	var stderr tail
	drained := make(chan struct{})
	go func() {
		_, _ = io.Copy(&stderr, ch.Stderr())
		close(drained)
	}()
	go func() {
		status, exited := exitStatus(requests)
		<-drained
		if !exited {
			s.err = fmt.Errorf("%w: %w", errLost, io.ErrUnexpectedEOF)
		} else if status != 0 {
			s.err = &CommandError{Status: status, Stderr: stderr.String()}
		}
		ended()
		close(s.done)
	}()
	// Not waiting for replies saves a round trip. A failure shows on reading.
	for _, v := range l.env {
		_, _ = ch.SendRequest("env", false, ssh.Marshal(v))
	}
	_, _ = ch.SendRequest("exec", false, ssh.Marshal(struct{ Command string }{command}))
	return s, nil
}

// exitStatus serves a session's requests until it closes. A signal gives -1.
func exitStatus(requests <-chan *ssh.Request) (status int, exited bool) {
	for r := range requests {
		var payload struct{ Status uint32 }
		switch {
		case r.Type == "exit-status" && ssh.Unmarshal(r.Payload, &payload) == nil:
			status, exited = int(payload.Status), true
		case r.Type == "exit-signal":
			status, exited = -1, true
		}
		_ = r.Reply(false, nil)
	}
	return status, exited
}
