package sshconn

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"slices"
	"strings"
)

// needsSystem reports whether the config asks for something that only the
// system ssh does, and that cannot wait for a failed login to show.
func (c *config) needsSystem(ctx context.Context) bool {
	for _, key := range []string{"knownhostscommand", "revokedhostkeys", "bindaddress", "bindinterface"} {
		if c.get(key) != "" {
			return true
		}
	}
	if c.opaque || c.enabled("proxyusefdpass") || c.enabled("verifyhostkeydns") || c.enabled("gssapikeyexchange") ||
		c.get("pubkeyauthentication") == "false" || c.get("pubkeyauthentication") == "no" {
		return true
	}
	// A running master may hold a login that took a password or a second factor.
	if socket := c.get("controlpath"); socket != "" {
		if master, err := new(net.Dialer).DialContext(ctx, "unix", c.home.path(socket)); err == nil {
			master.Close()
			return true
		}
	}
	return false
}

// hasOtherLogin reports whether ssh can log in with more than key files.
func (c *config) hasOtherLogin() bool {
	return c.get("pkcs11provider") != "" || c.enabled("hostbasedauthentication")
}

// systemArgv returns an ssh command line, up to the host, that is as strict as
// the native client and has no side effects. Its options win over the config.
func (c *config) systemArgv(s settings, extra ...string) []string {
	options := []string{
		"BatchMode=yes", "StrictHostKeyChecking=yes", "NoHostAuthenticationForLocalhost=no",
		"UpdateHostKeys=no", "CheckHostIP=no", "AddKeysToAgent=no", "ControlMaster=no",
		"ClearAllForwardings=yes", "PermitLocalCommand=no", "RemoteCommand=none", "LogLevel=ERROR",
		// Our own timer comes first; this one is for an ssh that outlives us.
		fmt.Sprintf("ConnectTimeout=%.0f", math.Ceil(s.timeout.Seconds())+1),
		fmt.Sprintf("ServerAliveInterval=%.0f", math.Ceil(s.keepalive.Seconds())), "ServerAliveCountMax=3",
	}
	if socket := c.agentSocket(); socket != "" && c.get("identityagent") == "" && !c.opaque {
		options = append(options, "IdentityAgent="+configQuote(escapeTokens(socket)))
	}
	if c.home.moved != "" && !c.opaque {
		options = append(options, c.movedOptions()...)
	}
	if c.jump != nil {
		// With ProxyJump, ssh would not pass these options on to the jump host.
		options = append(options, "ProxyCommand="+escapeTokens(commandLine(c.jumpArgv(s))))
	}
	argv := slices.Concat([]string{c.ssh, "-T", "-a", "-x"}, c.home.configArgs(), extra)
	for _, option := range options {
		argv = append(argv, "-o", option)
	}
	return append(argv, c.endpoint.args()...)
}

// movedOptions names the files that ssh would look for in the account's home.
func (c *config) movedOptions() []string {
	var options, known []string
	for _, file := range c.fileList("userknownhostsfile") {
		known = append(known, configQuote(escapeTokens(file)))
	}
	if len(known) > 0 {
		options = append(options, "UserKnownHostsFile="+strings.Join(known, " "))
	}
	for _, key := range []string{"identityfile", "certificatefile"} {
		for _, file := range c.files(key) {
			if exists(file) {
				options = append(options, key+"="+configQuote(escapeTokens(file)))
			}
		}
	}
	return options
}

// jumpArgv returns the command whose stdio is c's SSH port, seen from its jump host.
func (c *config) jumpArgv(s settings) []string {
	return c.jump.systemArgv(s, "-W", "["+c.get("hostname")+"]:"+c.get("port"))
}

// connectSystem runs the remote command through the system ssh.
func (p *pool) connectSystem(ctx context.Context, cfg *config) (*conn, error) {
	c, kill, err := p.scope.spawn(append(cfg.systemArgv(p.settings), p.command), func(status int, stderr string) error {
		if status != 255 {
			return &CommandError{Status: status, Stderr: stderr}
		}
		return cfg.systemError(stderr)
	})
	if err != nil {
		return nil, err
	}
	stop := context.AfterFunc(ctx, kill)
	if err = ping(c); !stop() || err != nil {
		kill()
		return nil, cmp.Or(err, ctx.Err())
	}
	return c, nil
}

// ping waits for the engine to answer, since ssh gives no sign of having
// connected that holds for wrappers and control masters too.
func ping(c *conn) error {
	if _, err := io.WriteString(c, "HEAD /_ping HTTP/1.1\r\nHost: docker\r\n\r\n"); err != nil {
		return err
	}
	resp, err := http.ReadResponse(bufio.NewReader(c), &http.Request{Method: http.MethodHead})
	if err != nil {
		return c.failure(errors.New("no Docker engine answered over SSH: " + brief(err.Error())))
	}
	return resp.Body.Close()
}

// systemError explains why ssh failed, on c or on a hop before it.
func (c *config) systemError(stderr string) error {
	has := func(s string) bool { return strings.Contains(stderr, s) }
	for hop := c; hop != nil; hop = hop.jump {
		if has("known for "+hop.keyName()+" and") || has("key for "+hop.keyName()+" has changed") {
			return loadKnownHosts(hop).refusal("")
		}
	}
	switch {
	case has("REVOKED HOST KEY") || has("revoked by file"):
		return hostKeyError("the host key is revoked; give the host a new key")
	case has("Permission denied ("):
		return errors.New("SSH authentication failed: " + brief(stderr) + "; load your key with ssh-add, or set identityFile for this host")
	case has("exchange_identification") && c.jump == nil && c.get("proxycommand") == "":
		return errDropped
	}
	// The last words about a failed proxy say only that it closed.
	cause, _, _ := strings.Cut(stderr, "kex_exchange_identification")
	if text := cmp.Or(brief(cause), brief(stderr)); text != "" {
		return errors.New("ssh failed: " + strings.TrimPrefix(text, "ssh: "))
	}
	return errLost
}

func escapeTokens(s string) string { return strings.ReplaceAll(s, "%", "%%") }

// configQuote makes s one word of an ssh option.
func configQuote(s string) string {
	if !strings.ContainsAny(s, ` "'\#`) {
		return s
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(s) + `"`
}
