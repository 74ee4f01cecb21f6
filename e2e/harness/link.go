package harness

import (
	"net"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"gotest.tools/v3/assert"
)

// Link forwards connections, and can be slow, cut or silent, as a network can.
type Link struct {
	// Addr is where the link listens, and URL the same as a Docker endpoint.
	Addr, URL string

	oneWay   atomic.Int64
	silent   atomic.Bool
	accepted atomic.Int64

	mu    sync.Mutex
	conns map[net.Conn]struct{}
	// stranded holds the connections that lose their traffic for good.
	stranded sync.Map
}

// NewLink listens on a loopback TCP port and forwards to a "tcp" or "unix" address.
func NewLink(t testing.TB, network, address string) *Link {
	t.Helper()
	return newLink(t, listenTCP(t), network, address)
}

// Socket returns a second unix socket for the engine, which the plugin takes for another local host.
func Socket(t testing.TB) *Link {
	t.Helper()
	return newLink(t, listenUnix(t), "unix", Engine(t).Socket)
}

// Silent returns a TCP endpoint that accepts connections and never answers.
func Silent(t testing.TB) *Link {
	t.Helper()
	link := NewLink(t, "", "")
	link.Silence()
	return link
}

func listenTCP(t testing.TB) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	assert.NilError(t, err)
	return listener
}

func listenUnix(t testing.TB) net.Listener {
	t.Helper()
	listener, err := net.Listen("unix", filepath.Join(TempDir(t), "docker.sock"))
	assert.NilError(t, err)
	return listener
}

func newLink(t testing.TB, listener net.Listener, network, address string) *Link {
	addr := listener.Addr()
	l := &Link{Addr: addr.String(), URL: addr.Network() + "://" + addr.String(), conns: map[net.Conn]struct{}{}}
	t.Cleanup(func() {
		_ = listener.Close()
		l.Cut()
	})
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			l.accepted.Add(1)
			go l.forward(conn, network, address)
		}
	}()
	return l
}

// Delay gives the link a round-trip time.
func (l *Link) Delay(roundTrip time.Duration) { l.oneWay.Store(int64(roundTrip / 2)) }

// Accepted counts the connections made so far.
func (l *Link) Accepted() int { return int(l.accepted.Load()) }

// Silence drops everything from now on, without closing any connection.
func (l *Link) Silence() { l.silent.Store(true) }

// Restore ends a silence. The connections that lived through it have lost data, and are cut.
func (l *Link) Restore() {
	l.Cut()
	l.silent.Store(false)
}

// Strand drops all that the open connections carry, as after a laptop has slept. New ones work, even after [Link.Silence].
func (l *Link) Strand() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for conn := range l.conns {
		l.stranded.Store(conn, true)
	}
	l.silent.Store(false)
}

func (l *Link) loses(conn net.Conn) bool {
	_, stranded := l.stranded.Load(conn)
	return stranded || l.silent.Load()
}

// Cut closes the open connections. New ones still work.
func (l *Link) Cut() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for conn := range l.conns {
		_ = conn.Close()
	}
	clear(l.conns)
}

func (l *Link) track(conn net.Conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.conns[conn] = struct{}{}
}

func (l *Link) forward(near net.Conn, network, address string) {
	l.track(near)
	if l.silent.Load() {
		return
	}
	defer near.Close()
	far, err := net.Dial(network, address)
	if err != nil {
		return
	}
	defer far.Close()
	l.track(far)

	var both sync.WaitGroup
	both.Go(func() { l.carry(far, near) })
	both.Go(func() { l.carry(near, far) })
	both.Wait()
}

// carry copies one direction. Reading goes on while earlier data is in flight,
// so that the delay is latency and not a limit on throughput.
func (l *Link) carry(to, from net.Conn) {
	type packet struct {
		data []byte
		due  time.Time
	}
	inFlight := make(chan packet, 256)
	go func() {
		defer close(inFlight)
		buf := make([]byte, 32<<10)
		for {
			n, err := from.Read(buf)
			inFlight <- packet{append([]byte(nil), buf[:n]...), time.Now().Add(time.Duration(l.oneWay.Load()))}
			if err != nil {
				return
			}
		}
	}()
	for p := range inFlight {
		time.Sleep(time.Until(p.due))
		if l.loses(to) || len(p.data) == 0 {
			continue
		}
		if _, err := to.Write(p.data); err != nil {
			_ = from.Close()
		}
	}
	if half, ok := to.(interface{ CloseWrite() error }); ok && !l.loses(to) {
		_ = half.CloseWrite()
	}
}
