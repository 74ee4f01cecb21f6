//go:build unix

package sshconn

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"mcpops/backend/plain"
)

func TestEncryptedKeyAndAgent(t *testing.T) {
	f := setup(t)
	f.write("locked", f.read(f.IdentityFile))
	f.write("half.pub", f.read(f.IdentityFile+".pub"))
	f.run("ssh-keygen", "-q", "-p", "-a", "1", "-N", "open sesame", "-f", f.path("locked"))
	f.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", f.path("wrong"))
	f.useKey("locked")
	assert.ErrorContains(t, f.try(), "ssh-add")

	socket := filepath.Join(f.Dir, "ssh-agent.socket")
	agent := exec.Command("ssh-agent", "-D", "-a", socket)
	assert.NilError(t, agent.Start())
	t.Cleanup(func() { _ = agent.Process.Kill(); _ = agent.Wait() })
	eventually(t, func() bool {
		return exec.Command("env", "SSH_AUTH_SOCK="+socket, "ssh-add", f.IdentityFile).Run() == nil
	})
	for _, key := range []string{"locked", "half.pub"} {
		f.useKey(key, "IdentityAgent "+socket, "IdentitiesOnly yes")
		assert.NilError(t, f.try(), key)
	}

	t.Setenv("SSH_AUTH_SOCK", socket)
	for _, line := range []string{"IdentitiesOnly yes", "IdentityAgent none"} {
		f.useKey("wrong", line)
		assert.ErrorContains(t, f.try(), "no key was accepted", line)
	}
	f.useKey("wrong")
	assert.NilError(t, f.try())

	if runtime.GOOS == "linux" {
		t.Setenv("SSH_AUTH_SOCK", "")
		t.Setenv("XDG_RUNTIME_DIR", f.Dir)
		assert.NilError(t, f.try())
	}
}

func TestKeyFiles(t *testing.T) {
	eachClient(t, func(t *testing.T, line string) {
		f := setup(t)
		f.write("127.0.0.1.key", f.read(f.IdentityFile))
		f.useKey("%h.key", line)
		assert.NilError(t, f.try())

		f.useKey("absent", line)
		assert.ErrorContains(t, f.try(), "authentication failed")
		f.target.IdentityFile = f.IdentityFile
		assert.NilError(t, f.try())
		f.target.IdentityFile += ".typo"
		assert.ErrorContains(t, f.try(), "does not exist")
	})
}

func TestWithoutSystemSSH(t *testing.T) {
	f := setup(t)
	f.write("id_ed25519", f.read(f.IdentityFile))
	f.target.URL = strings.Replace(f.target.URL, "box", f.Addr(), 1)
	t.Setenv("PATH", f.home)
	assert.NilError(t, f.try())
}

func TestWrapperOnPath(t *testing.T) {
	f := setup(t)
	ssh, err := exec.LookPath("ssh")
	assert.NilError(t, err)
	f.configure("Port 1")
	t.Setenv("PATH", f.Dir+":"+os.Getenv("PATH"))
	for _, guard := range []string{"", `[ "$1" = -G ] && exit 2`} {
		script := fmt.Sprintf("#!/bin/sh\n%s\nexec %s -p %d -o 'UserKnownHostsFile=\"%s\"' \"$@\"\n", guard, ssh, f.Port, f.path("known_hosts"))
		assert.NilError(t, os.WriteFile(filepath.Join(f.Dir, "ssh"), []byte(script), 0o700))
		assert.NilError(t, f.try(), guard)
	}
}

func TestBrokenConfig(t *testing.T) {
	f := setup(t)
	f.configure("Prot 22")
	assert.ErrorContains(t, f.try(), "line 2: Bad configuration option")
}

func TestConfigSetsRemoteEnvironment(t *testing.T) {
	f := setup(t, "AcceptEnv REMOTE_DOCKER")
	f.configure(`SetEnv "REMOTE_DOCKER=` + f.self + `"`)
	f.target.DockerCommand = `"$REMOTE_DOCKER"`
	assert.NilError(t, f.try())
}

func TestAlgorithmOnlySystemSSHHas(t *testing.T) {
	assert.NilError(t, setup(t, "Ciphers aes128-ctr", "MACs umac-128-etm@openssh.com").try())
}

func TestRunningControlMaster(t *testing.T) {
	f := setup(t)
	socket := filepath.Join(f.Dir, "master")
	master := exec.Command("ssh", "-F", f.path("config"), "-o", "UserKnownHostsFile="+configQuote(f.path("known_hosts")), "-MNS", socket, "box")
	assert.NilError(t, master.Start())
	t.Cleanup(func() { _ = master.Process.Kill(); _ = master.Wait() })
	eventually(t, func() bool { return exists(socket) })
	f.useKey("absent", "ControlMaster auto", "ControlPath "+socket)
	assert.NilError(t, f.try())
	_, total := f.Connections()
	assert.Equal(t, total, 1)
}

func TestProxyCommand(t *testing.T) {
	eachClient(t, func(t *testing.T, line string) {
		f := setup(t)
		f.configure(line, "ProxyCommand "+plain.ShellWord(f.self)+" proxy %h:%p")
		assert.NilError(t, f.try())
		f.awaitNoConnections()
		f.configure(line, "ProxyCommand sh -c 'echo token expired >&2; exit 3'")
		assert.ErrorContains(t, f.try(), "token expired")
	})
}

func TestJumpHostsAreHeldToTheSameStrictness(t *testing.T) {
	eachClient(t, func(t *testing.T, line string) {
		f := setup(t)
		first, second := startServer(t), startServer(t)
		hops := first.ClientConfig("first") + second.ClientConfig("second")
		f.configure(line, "ProxyJump first,second", hops, "Host *", "StrictHostKeyChecking no")

		known := f.KnownHostsLine() + second.KnownHostsLine()
		f.write("known_hosts", known)
		err := f.try()
		assert.ErrorContains(t, err, fmt.Sprintf("unknown host key for [127.0.0.1]:%d", first.Port))
		assert.ErrorContains(t, err, "-- first exit")
		assert.Equal(t, f.read(f.path("known_hosts")), known)

		f.write("known_hosts", known+first.KnownHostsLine())
		assert.NilError(t, f.try())
		_, total := second.Connections()
		assert.Equal(t, total, 1)
		eventually(t, func() bool { open, _ := first.Connections(); return open == 0 })
	})
}

func TestJumpLoop(t *testing.T) {
	f := setup(t)
	f.configure("ProxyJump a", "Host a", "ProxyJump b", "Host b", "ProxyJump a")
	assert.ErrorContains(t, f.try(), "more than 8 jump hosts: look for a ProxyJump loop")
}
