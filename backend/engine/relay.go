package engine

import (
	"context"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
)

// Relay passes another program's requests to the engine, over our own kind of connection, until life ends.
func (e *Engine) Relay(life context.Context) http.Handler {
	transport := &http.Transport{DisableCompression: true, DialContext: func(context.Context, string, string) (net.Conn, error) {
		return e.link.dialStream(life, "", "")
	}}
	base, _ := url.Parse(e.link.route.url("")) // The route is made of a parsed URL.
	return &httputil.ReverseProxy{
		Transport: transport, FlushInterval: -1,
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(base) },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			http.Error(w, translate(err).Error(), http.StatusBadGateway)
		},
	}
}
