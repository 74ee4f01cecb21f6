package engine

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/docker/docker/client"
	"golang.org/x/sync/singleflight"
)

const (
	// holdDown is how long calls to a silent host fail at once.
	holdDown = 10 * time.Second
	// Each SSH connection costs the host a docker process, so few are kept and few run at once.
	maxIdle, maxRemote, maxLocal = 4, 64, 256
	idleTimeout                  = 5 * time.Minute
)

// link is the connections to one endpoint, and what is known of its health.
type link struct {
	endpoint Endpoint
	// route carries requests, and streams the hijacked connections.
	route, streams route
	// Probes have their own transport, so that they never queue behind the calls that they watch.
	calls, probes *http.Transport
	connecting    singleflight.Group
	watchdog      watchdog
	// silences counts the times that the host was found silent, and renewals those that only its old connections were.
	silences, renewals atomic.Uint64

	mu sync.Mutex
	// api is nil until the host has answered and a version is agreed.
	api *client.Client
	// silentAt is when the host was last found silent; zero once it has answered.
	silentAt time.Time
	conns    map[*conn]struct{}
	// whenBack is what waits for the next connection.
	whenBack []func()
}

func newLink(e Endpoint) (*link, error) {
	r, err := newRoute(e)
	if err != nil {
		return nil, &LinkError{text: err.Error()}
	}
	streams, _ := newRoute(e) // It has just worked.
	l := &link{endpoint: e, route: r, streams: streams, conns: map[*conn]struct{}{}}
	l.calls = &http.Transport{
		DialContext:         l.dial,
		DisableCompression:  true,
		MaxIdleConnsPerHost: maxIdle,
		MaxConnsPerHost:     maxRemote,
		IdleConnTimeout:     idleTimeout,
		ReadBufferSize:      64 << 10,
	}
	if r.ssh == nil {
		l.calls.MaxConnsPerHost = maxLocal
	}
	l.probes = &http.Transport{DialContext: l.dial, MaxIdleConnsPerHost: 1}
	if r.ssh != nil {
		l.probes.IdleConnTimeout = time.Minute
	}
	l.watchdog = watchdog{patience: e.patience(), probe: l.probe, probeAfresh: l.probeAfresh, silent: l.markSilent, stranded: l.renew}
	return l, nil
}

// client returns the Engine client, connecting first if need be. Callers share one attempt.
func (l *link) client(ctx context.Context) (*client.Client, error) {
	l.mu.Lock()
	api, silentAt := l.api, l.silentAt
	l.mu.Unlock()
	if api != nil {
		return api, nil
	}
	attempt := l.connecting.DoChan("", func() (any, error) { return l.connect(context.WithoutCancel(ctx)) })
	// The attempt goes on unwatched, and ends the hold as soon as the host is back.
	if time.Since(silentAt) < holdDown {
		return nil, &LinkError{text: l.silence().text + ". If it is back, try again in a few seconds"}
	}
	select {
	case result := <-attempt:
		api, _ = result.Val.(*client.Client)
		return api, result.Err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (l *link) connect(ctx context.Context) (*client.Client, error) {
	// WithHost would reset the dialer and turn on HTTP_PROXY, so the transport comes after it.
	httpClient := &http.Client{Transport: &http.Transport{DialContext: l.dialStream}, CheckRedirect: client.CheckRedirect}
	api, err := client.NewClientWithOpts(client.WithHost("tcp://"+l.route.host), client.WithHTTPClient(httpClient), client.WithScheme("http"))
	if err != nil {
		return nil, err
	}
	// The client has kept that dialer for hijacking; its tracing wrapper makes way for ours.
	httpClient.Transport = l

	started := time.Now()
	ctx, cancel := context.WithTimeout(ctx, l.endpoint.patience())
	defer cancel()
	ping, err := api.Ping(ctx)
	if err != nil && time.Since(started) >= l.endpoint.patience() {
		l.markSilent()
		return nil, l.silence()
	}
	if failure, ok := errors.AsType[*LinkError](err); ok {
		err = &LinkError{text: failure.text}
	} else if err != nil || ping.APIVersion == "" {
		err = &LinkError{text: l.endpoint.Address() + " did not answer as a Docker Engine; check the port, and give ca, cert and key if it needs TLS"}
	}
	api.NegotiateAPIVersionPing(ping)

	l.mu.Lock()
	defer l.mu.Unlock()
	l.silentAt = time.Time{}
	if err != nil {
		return nil, err
	}
	l.api = api
	go l.keepWitness(ctx)
	for _, do := range l.whenBack {
		go do()
	}
	l.whenBack = nil
	return api, nil
}

func (l *link) probe(ctx context.Context) error { return l.ping(ctx, l.probes) }

func (l *link) ping(ctx context.Context, via *http.Transport) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodHead, l.route.url("/_ping"), http.NoBody)
	if err != nil {
		return err
	}
	resp, err := via.RoundTrip(req)
	if err != nil {
		return err
	}
	return resp.Body.Close()
}

func (l *link) silence() *LinkError {
	return &LinkError{text: fmt.Sprintf("no answer from %s within %s; check that it is up and reachable, or raise the host's timeoutSeconds",
		l.endpoint.Address(), l.endpoint.patience()*10/9)}
}

func (l *link) wasSilent() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return !l.silentAt.IsZero()
}

// markSilent starts the hold, and fails everything that waits on the host.
func (l *link) markSilent() {
	l.silences.Add(1)
	l.mu.Lock()
	l.silentAt = time.Now()
	l.mu.Unlock()
	l.drop()
	if l.route.ssh != nil {
		l.route.ssh.Reset()
	}
}

// forget makes the next call agree on a version again: the engine may come back as another.
func (l *link) forget() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.api = nil
}

func (l *link) drop() { closeAll(l.takeConns(false)) }

// takeConns hands over the open connections, to be closed.
func (l *link) takeConns(streamsToo bool) (conns []*conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.api = nil
	for c := range l.conns {
		if streamsToo || !c.stream {
			conns = append(conns, c)
			delete(l.conns, c)
		}
	}
	return conns
}

func closeAll(conns []*conn) {
	for _, c := range conns {
		// Closing TLS writes to the peer, which may be the very thing that is stuck.
		go c.Close()
	}
}

func (l *link) close() {
	l.drop()
	if l.route.ssh != nil {
		_ = l.route.ssh.Close()
		_ = l.streams.ssh.Close()
	}
}
