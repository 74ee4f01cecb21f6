package harness

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"testing"
)

// FakeEngine serves handler on a unix socket and returns the endpoint. It is
// for API versions and faults that the real engine cannot give.
func FakeEngine(t testing.TB, handler http.Handler) string {
	t.Helper()
	listener := listenUnix(t)
	server := &http.Server{Handler: handler}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	return "unix://" + listener.Addr().String()
}

// Transport carries HTTP requests for any host to the engine.
func (d *Daemon) Transport() *http.Transport {
	return &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", d.Socket)
	}}
}

// Intercept returns an endpoint whose requests go to handle, which may pass them on to the real engine.
func Intercept(t testing.TB, handle func(w http.ResponseWriter, r *http.Request, engine http.Handler)) string {
	t.Helper()
	transport := Engine(t).Transport()
	t.Cleanup(transport.CloseIdleConnections)
	engine := &httputil.ReverseProxy{
		Rewrite:       func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host = "http", "docker" },
		Transport:     transport,
		FlushInterval: -1,
		ErrorLog:      log.New(io.Discard, "", 0),
	}
	return FakeEngine(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(w, r, engine) }))
}
