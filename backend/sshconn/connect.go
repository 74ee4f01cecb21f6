package sshconn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"
)

// errDropped is how sshd turns a client away when it is over MaxStartups, or a link
// that was cut in the handshake. Nothing has run yet, so it is tried again.
var errDropped = errors.New("the SSH server closed the connection before the login: check the port, and its MaxStartups and ban list")

// beyondLibraryError is a failure that the system ssh may not have.
type beyondLibraryError struct{ error }

// connect makes a link or, through the system ssh, a single connection.
func (p *pool) connect() (*link, *conn, error) {
	ctx, cancel := context.WithTimeoutCause(p.scope.ctx, p.timeout, timeoutError(p.timeout))
	defer cancel()
	l, c, err := p.connectWithin(ctx)
	switch {
	case err != nil && p.scope.ctx.Err() != nil:
		err = errLost
	case err != nil && ctx.Err() != nil, os.IsTimeout(err):
		err = timeoutError(p.timeout)
	}
	return l, c, err
}

func (p *pool) connectWithin(ctx context.Context) (*link, *conn, error) {
	if file := p.endpoint.identityFile; file != "" && !exists(file) {
		return nil, nil, fmt.Errorf("identityFile %s does not exist: set it to the path of a private key", file)
	}
	cfg, err := p.scope.resolve(ctx, p.endpoint, "", 0)
	if err != nil {
		return nil, nil, err
	}
	system := cfg.needsSystem(ctx)
	for pause := 25 * time.Millisecond; ; pause *= 2 {
		var l *link
		var c *conn
		if !system {
			l, err = p.connectNative(ctx, cfg)
			_, beyond := errors.AsType[beyondLibraryError](err)
			system = beyond && cfg.ssh != ""
		}
		if system {
			c, err = p.connectSystem(ctx, cfg)
		}
		if !errors.Is(err, errDropped) || pause > time.Second/2 {
			return l, c, err
		}
		select {
		case <-time.After(pause + rand.N(pause)): //nolint:gosec // jitter
		case <-ctx.Done():
			return nil, nil, err
		}
	}
}

func (p *pool) connectNative(ctx context.Context, c *config) (*link, error) {
	known := loadKnownHosts(c)
	client, ok := c.algorithms()
	if !ok {
		return nil, beyondLibraryError{errors.New("none of the configured SSH algorithms is supported")}
	}
	ids := loadIdentities(ctx, c)
	var gssapi atomic.Bool
	client.User = c.get("user")
	client.HostKeyAlgorithms = known.prefer(client.HostKeyAlgorithms)
	client.HostKeyCallback = known.check
	// Only the first public-key method is tried, so it holds every key.
	client.Auth = []ssh.AuthMethod{ssh.PublicKeys(ids.signers...)}
	client.AuthCallback = func(auth *ssh.ClientAuthContext) (ssh.AuthMethod, error) {
		gssapi.Store(c.enabled("gssapiauthentication") && slices.Contains(auth.AllowedMethods, "gssapi-with-mic"))
		return nil, nil
	}

	transport, end, err := p.dialTransport(ctx, c)
	if err != nil {
		return nil, err
	}
	l := &link{env: c.env(), close: end}
	stop := context.AfterFunc(ctx, end)
	sshConn, channels, requests, err := ssh.NewClientConn(countingConn{transport, &l.reads}, c.keyName(), client)
	if stop() && err == nil {
		l.client = ssh.NewClient(sshConn, channels, requests)
		return l, nil
	}
	end()
	err = cmp.Or(err, ctx.Err())
	if !loginRefused(err) {
		return nil, handshakeError(err)
	}
	if err = ids.refusal(c); ids.systemMayWork() || gssapi.Load() || c.hasOtherLogin() {
		err = beyondLibraryError{err}
	}
	return nil, err
}

// loginRefused goes by the text, since the library has no type for it. A proxy may use the same words.
func loginRefused(err error) bool {
	_, fromProxy := errors.AsType[proxyError](err)
	return !fromProxy && (strings.Contains(err.Error(), "unable to authenticate") || strings.Contains(err.Error(), "authentication failures"))
}

// handshakeError explains a failure that came before the login.
func handshakeError(err error) error {
	if refused, ok := errors.AsType[hostKeyError](err); ok {
		return refused
	}
	if proxy, ok := errors.AsType[proxyError](err); ok {
		return proxy
	}
	if _, mismatch := errors.AsType[*ssh.AlgorithmNegotiationError](err); mismatch {
		return beyondLibraryError{errors.New("the SSH server shares no algorithm with this program: install OpenSSH's ssh")}
	}
	if _, reset := errors.AsType[*net.OpError](err); reset || errors.Is(err, io.EOF) {
		return errDropped
	}
	return errors.New("SSH handshake failed: " + brief(strings.TrimPrefix(err.Error(), "ssh: handshake failed: ")))
}

// algorithms returns a client config limited to what the user's config allows.
// Weak algorithms are left to the system ssh.
func (c *config) algorithms() (_ *ssh.ClientConfig, ok bool) {
	ours := ssh.SupportedAlgorithms()
	client := &ssh.ClientConfig{HostKeyAlgorithms: c.allowed("hostkeyalgorithms", ours.HostKeys)}
	client.Ciphers = c.allowed("ciphers", ours.Ciphers)
	client.KeyExchanges = c.allowed("kexalgorithms", ours.KeyExchanges)
	client.MACs = c.allowed("macs", ours.MACs)
	return client, min(len(client.HostKeyAlgorithms), len(client.Ciphers), len(client.KeyExchanges), len(client.MACs)) > 0
}

// proxyError is the failure of a ProxyCommand or a jump host.
type proxyError struct{ error }

func (e proxyError) Unwrap() error { return e.error }

// dialTransport reaches the SSH server, and returns a function that hangs up.
func (p *pool) dialTransport(ctx context.Context, c *config) (net.Conn, func(), error) {
	if c.jump != nil {
		return p.scope.spawn(c.jumpArgv(p.settings), func(_ int, stderr string) error {
			return proxyError{fmt.Errorf("jump host: %w", c.jump.systemError(stderr))}
		})
	}
	if line := c.get("proxycommand"); line != "" {
		return p.scope.spawn(shellArgv(c.expand(line)), func(status int, stderr string) error {
			return proxyError{errors.New("ProxyCommand failed: " + cmp.Or(brief(stderr), fmt.Sprintf("exit status %d", status)))}
		})
	}
	network := "tcp"
	switch c.get("addressfamily") {
	case "inet":
		network = "tcp4"
	case "inet6":
		network = "tcp6"
	}
	socket, err := new(net.Dialer).DialContext(ctx, network, net.JoinHostPort(c.get("hostname"), c.get("port")))
	if err != nil {
		return nil, nil, err
	}
	return socket, p.scope.own(func() { socket.Close() }), nil
}
