package sshd

import (
	"context"
	"io"
	"net"
	"sync"
)

// relay stands between clients and sshd, so that tests can break the network.
type relay struct {
	listener net.Listener

	mu       sync.Mutex
	open     map[net.Conn]bool // by client side; false once silenced
	accepted int
}

func listen() (net.Listener, error) {
	return new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
}

func newRelay(backend string) (*relay, error) {
	l, err := listen()
	if err != nil {
		return nil, err
	}
	r := &relay{listener: l, open: map[net.Conn]bool{}}
	go func() {
		for {
			client, err := l.Accept()
			if err != nil {
				return
			}
			r.mu.Lock()
			r.open[client] = true
			r.accepted++
			r.mu.Unlock()
			go r.serve(client, backend)
		}
	}()
	return r, nil
}

func (r *relay) serve(client net.Conn, backend string) {
	defer func() {
		_ = client.Close()
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.open, client)
	}()
	server, err := new(net.Dialer).DialContext(context.Background(), "tcp", backend)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(gate{r, client, server}, client)
		_ = server.Close()
	}()
	_, _ = io.Copy(gate{r, client, client}, server)
}

// gate drops what is written to it once its client is silenced.
type gate struct {
	relay      *relay
	client, to net.Conn
}

func (g gate) Write(p []byte) (int, error) {
	g.relay.mu.Lock()
	pass := g.relay.open[g.client]
	g.relay.mu.Unlock()
	if !pass {
		return len(p), nil
	}
	return g.to.Write(p)
}

// Cut closes every open connection. New ones are still accepted.
func (r *relay) Cut() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for c := range r.open {
		_ = c.Close()
	}
}

// Silence makes every open connection lose its traffic without closing, as
// when a laptop changes network. New ones work.
func (r *relay) Silence() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for c := range r.open {
		r.open[c] = false
	}
}

// Connections returns how many TCP connections are open, and how many there
// have been in all.
func (r *relay) Connections() (open, total int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.open), r.accepted
}

func (r *relay) port() int {
	addr, _ := r.listener.Addr().(*net.TCPAddr)
	return addr.Port
}

func (r *relay) close() {
	_ = r.listener.Close()
	r.Cut()
}
