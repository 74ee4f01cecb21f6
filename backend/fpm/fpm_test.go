package fpm

import (
	"strings"
	"testing"

	"gotest.tools/v3/assert"
)

func TestLoadKeepsAddressesApart(t *testing.T) {
	row := func(local, state, queue, inode string) string {
		return "0: " + local + " 00000000:0000 " + state + " 00000000:" + queue + " 00:00000000 00000000 0 0 " + inode + " 1"
	}
	s := parseSurvey(strings.Join([]string{
		row("0100007F:2328", "0A", "0000001A", "11"),
		row("0100007F:2328", "01", "00000008", "0"),
		row("0100007F:2328", "08", "00000000", "12"),
		row("00000000000000000000000001000000:2328", "0A", "00000002", "13"),
	}, "\n"))
	assert.Equal(t, s.load("127.0.0.1:9000"), load{true, 1, 26})
	assert.Equal(t, s.load("[::1]:9000"), load{true, 0, 2})
	assert.Equal(t, s.load("9001"), load{})
	assert.Equal(t, s.load(""), load{})
}

func TestFreshForkIsNoMaster(t *testing.T) {
	const title = "php-fpm: master process (/a b/x.conf)"
	s := parseSurvey("Process: 7 " + title + "\nPPid:\t1\nUid:\t0\t0\nGid:\t0\t0\nProcess: 8 " + title + "\nPPid:\t7\nUid:\t0\nGid:\t0\nProcess: 9 " + title + "\n")
	assert.Equal(t, len(s.masters), 1)
	assert.Equal(t, s.masters[0].config, "/a b/x.conf")
}

func TestStartOptions(t *testing.T) {
	command := strings.Fields("entrypoint -c x /usr/sbin/php-fpm8.2 -F -p /opt -R -y a.conf -c")
	assert.DeepEqual(t, startOptions(command), []string{"-p", "/opt", "-R", "-c"})
}
