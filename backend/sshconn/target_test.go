package sshconn

import (
	"strings"
	"testing"

	"gotest.tools/v3/assert"
)

func TestRefusedTargets(t *testing.T) {
	for _, tc := range []struct {
		target Target
		want   string
	}{
		{Target{URL: "ssh://me:hunter2@box"}, "cannot hold a password"},
		{Target{URL: "ssh://me:hunter2@box:x"}, "invalid SSH URL"},
		{Target{URL: "tcp://box"}, "invalid SSH URL"},
		{Target{URL: "ssh://"}, "invalid SSH URL"},
		{Target{URL: "ssh://box?x=1"}, "invalid SSH URL"},
		{Target{URL: "ssh://box/a%0Ab"}, "invalid SSH URL"},
		{Target{URL: "ssh://-v"}, "invalid SSH host"},
		{Target{URL: "ssh://a;b"}, "invalid SSH host"},
		{Target{URL: "ssh://-v@box"}, "invalid SSH user"},
		{Target{URL: "ssh://$(id)@box"}, "invalid SSH user"},
		{Target{URL: "ssh://box:65536"}, "invalid SSH port"},
		{Target{URL: "ssh://box", IdentityFile: "key"}, "absolute"},
		{Target{URL: "ssh://box", DockerCommand: "a\nb"}, "one line"},
	} {
		_, err := New(tc.target)
		assert.ErrorContains(t, err, tc.want, tc.target.URL)
		assert.Assert(t, !strings.Contains(err.Error(), "hunter2"))
	}
}

func TestRemoteCommand(t *testing.T) {
	e, command, err := Target{URL: "ssh://me@[::1]:2222/run/my%20docker.sock", DockerCommand: "sudo docker"}.parse()
	assert.NilError(t, err)
	assert.Equal(t, e, endpoint{user: "me", host: "::1", port: "2222"})
	assert.Equal(t, command, "sudo docker --host 'unix:///run/my docker.sock' system dial-stdio")

	_, command, err = Target{URL: "ssh://box/"}.parse()
	assert.NilError(t, err)
	assert.Equal(t, command, "docker system dial-stdio")
}

func TestBriefIsOnePrintableLine(t *testing.T) {
	assert.Equal(t, brief("banner\r\n\none\x1b[2J\r\ntwo.\n"), "one; two")
	assert.Assert(t, len(brief(strings.Repeat("x", 5000))) < 400)
}
