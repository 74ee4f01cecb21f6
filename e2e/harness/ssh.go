package harness

import (
	"errors"
	"fmt"
	"net"
	"os"
	"testing"

	"golang.org/x/crypto/ssh"
	"gotest.tools/v3/assert"

	"mcpops/e2e/sshd"
)

// SSHHost is the engine behind a real sshd, which is reached through Link.
type SSHHost struct {
	*Link
	Server *sshd.Server
}

// SSH starts an sshd whose `docker` command reaches the engine.
func SSH(t testing.TB) *SSHHost {
	t.Helper()
	env := fmt.Sprintf("SetEnv %q %q %q", "DOCKER_HOST="+Engine(t).URL, "DOCKER_CONFIG="+TempDir(t), "PATH="+os.Getenv("PATH"))
	server, err := sshd.Start(sshd.Options{Config: []string{env}})
	if errors.Is(err, sshd.ErrNotInstalled) {
		Skip(t, "%v", err)
	}
	assert.NilError(t, err)
	t.Cleanup(server.Stop)

	link := NewLink(t, "tcp", server.Addr())
	link.URL = "ssh://" + server.User + "@" + link.Addr
	return &SSHHost{Link: link, Server: server}
}

// KnownHostsLine is the host's entry for known_hosts.
func (h *SSHHost) KnownHostsLine() string {
	host, port, _ := net.SplitHostPort(h.Addr)
	return fmt.Sprintf("[%s]:%s %s", host, port, ssh.MarshalAuthorizedKey(h.Server.HostKeys["ed25519"]))
}

// SSHContext starts an sshd, and gives the user a context, an alias in
// ~/.ssh/config and a known host key for it, all under one name.
func (u *User) SSHContext(name string) *SSHHost {
	u.t.Helper()
	h := SSH(u.t)
	host, port, _ := net.SplitHostPort(h.Addr)
	knownHosts := u.append(".ssh/known_hosts", h.KnownHostsLine())
	config := u.append(".ssh/config", fmt.Sprintf(
		"Host %s\n  HostName %s\n  Port %s\n  User %s\n  IdentityFile %q\n  UserKnownHostsFile %q\n",
		name, host, port, h.Server.User, h.Server.IdentityFile, knownHosts))

	// OpenSSH finds ~/.ssh through the account database, whatever HOME says.
	wrapper := u.Write("bin/ssh", fmt.Sprintf("#!/bin/sh\nexec '%s' -F '%s' \"$@\"\n", Need(u.t, "ssh"), config))
	assert.NilError(u.t, os.Chmod(wrapper, 0o700))

	u.Context(name, "ssh://"+name)
	return h
}

func (u *User) append(path, text string) string {
	u.t.Helper()
	before, _ := os.ReadFile(u.path(path))
	return u.Write(path, string(before)+text)
}
