package engine

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/docker/docker/client"
	"github.com/docker/go-connections/sockets"

	"mcpops/backend/sshconn"
)

// route is how to open connections to an endpoint. TLS and SSH end inside dial, so the
// Engine client sees plain HTTP, and hijacked streams take the same way as requests.
type route struct {
	// host is the host, and any path, that requests are addressed to.
	host string
	dial func(context.Context) (net.Conn, error)
	// ssh is nil on other transports.
	ssh *sshconn.Dialer
}

func (r route) url(path string) string { return "http://" + r.host + path }

func newRoute(e Endpoint) (route, error) {
	scheme, address, _ := strings.Cut(e.URL, "://")
	switch scheme {
	case "unix", "npipe":
		var transport http.Transport
		err := sockets.ConfigureTransport(&transport, scheme, address)
		return route{host: client.DummyHost, dial: func(ctx context.Context) (net.Conn, error) {
			return transport.DialContext(ctx, scheme, address)
		}}, err
	case "ssh":
		ssh, err := sshconn.New(sshconn.Target{
			URL: e.URL, IdentityFile: e.IdentityFile, DockerCommand: e.DockerCommand, Timeout: e.patience(),
		})
		if err != nil {
			return route{}, err
		}
		return route{host: client.DummyHost, dial: ssh.DialContext, ssh: ssh}, nil
	case "tcp", "http", "https":
		return tcpRoute(e)
	default:
		return route{}, fmt.Errorf("%s is not a unix, npipe, tcp, http, https or ssh URL", e.Address())
	}
}

func tcpRoute(e Endpoint) (route, error) {
	u, err := url.Parse(e.Address())
	if err != nil {
		return route{}, fmt.Errorf("%s is not a valid URL", e.Address())
	}
	// As over SSH, a host that stays away for 45 seconds ends the streams that are open to it.
	dialer := &net.Dialer{KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: 15 * time.Second, Interval: 10 * time.Second, Count: 3}}
	dial := dialer.DialContext
	if e.secure() {
		config, err := e.TLS.config()
		if err != nil {
			return route{}, err
		}
		dial = (&tls.Dialer{NetDialer: dialer, Config: config}).DialContext
	}
	address := net.JoinHostPort(u.Hostname(), e.port(u))
	return route{host: u.Host + u.Path, dial: func(ctx context.Context) (net.Conn, error) {
		return dial(ctx, "tcp", address)
	}}, nil
}

func (t TLS) config() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12, InsecureSkipVerify: t.SkipVerify} //nolint:gosec // The user's context asks for it.
	if t.CA != "" {
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM([]byte(t.CA)) {
			return nil, errors.New("the TLS ca file holds no PEM certificate")
		}
	}
	if t.Cert != "" {
		pair, err := tls.X509KeyPair([]byte(t.Cert), []byte(t.Key))
		if err != nil {
			return nil, fmt.Errorf("the TLS cert and key are not usable: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
