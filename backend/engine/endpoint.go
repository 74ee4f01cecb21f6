// Package engine speaks to Docker Engines, in the backend's own types. It is the only
// package that knows the Engine client.
package engine

import (
	"cmp"
	"net"
	"net/url"
	"path"
	"path/filepath"
	"strings"
	"time"
)

// DefaultTimeout is how long a silent host may take to fail, unless its settings say otherwise.
const DefaultTimeout = 5 * time.Second

// Endpoint is all that it takes to reach an engine. Equal endpoints share their connections.
type Endpoint struct {
	URL           string
	IdentityFile  string
	DockerCommand string
	TLS           TLS
	Timeout       time.Duration
}

// TLS holds PEM text. It is off when it is all empty, unless the URL is https.
type TLS struct {
	CA, Cert, Key string
	SkipVerify    bool
}

// Local reports whether the endpoint is a socket or pipe of this machine. A loopback
// port is not: it is as often a tunnel.
func (e Endpoint) Local() bool {
	return strings.HasPrefix(e.URL, "unix://") || strings.HasPrefix(e.URL, "npipe://")
}

// Socket returns the path of a unix socket, or "".
func (e Endpoint) Socket() string {
	if socket, ok := strings.CutPrefix(e.URL, "unix://"); ok {
		return socket
	}
	return ""
}

// Address returns the URL without credentials.
func (e Endpoint) Address() string {
	scheme, rest, _ := strings.Cut(e.URL, "://")
	if e.Local() || rest == "" {
		return e.URL
	}
	return scheme + "://" + rest[strings.LastIndex(rest, "@")+1:]
}

// ID is the same for all spellings of one endpoint. It leaves out the SSH user, since
// two accounts on a machine nearly always reach the same engine.
func (e Endpoint) ID() string {
	if socket := e.Socket(); socket != "" {
		if target, err := filepath.EvalSymlinks(socket); err == nil {
			socket = target
		} else if folder, err := filepath.EvalSymlinks(filepath.Dir(socket)); err == nil {
			// The engine is down; its name must not change with that.
			socket = filepath.Join(folder, filepath.Base(socket))
		}
		return "unix://" + filepath.Clean(socket)
	}
	if e.Local() {
		// Docker Desktop serves one engine on both pipes.
		return strings.Replace(strings.ToLower(e.URL), "dockerdesktoplinuxengine", "docker_engine", 1)
	}
	u, err := url.Parse(e.Address())
	if err != nil {
		return e.Address()
	}
	scheme := "tcp"
	if u.Scheme == "ssh" {
		scheme = "ssh"
	}
	host := strings.TrimSuffix(strings.ToLower(u.Hostname()), ".")
	if host == "localhost" || host == "::1" {
		host = "127.0.0.1"
	}
	return scheme + "://" + net.JoinHostPort(host, e.port(u)) + strings.TrimSuffix(path.Clean("/"+u.Path), "/")
}

func (e Endpoint) secure() bool {
	return e.TLS != TLS{} || strings.HasPrefix(e.URL, "https://")
}

func (e Endpoint) port(u *url.URL) string {
	standard := map[string]string{"ssh": "22", "http": "80", "https": "443", "tcp": "2375"}[u.Scheme]
	if u.Scheme == "tcp" && e.secure() {
		standard = "2376"
	}
	return cmp.Or(u.Port(), standard)
}

// patience leaves a tenth of the timeout for the rest of the call, so that the
// caller has its answer within the stated time.
func (e Endpoint) patience() time.Duration {
	return cmp.Or(e.Timeout, DefaultTimeout) * 9 / 10
}
