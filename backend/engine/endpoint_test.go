package engine

import (
	"testing"

	"gotest.tools/v3/assert"
)

func TestSpellingsOfOneEndpoint(t *testing.T) {
	seen := map[string]bool{}
	for _, spellings := range [][]string{
		{"ssh://nas", "ssh://ops@NAS:22", "ssh://nas./"},
		{"ssh://nas:2222"},
		{"ssh://nas/run/user/1000/docker.sock"},
		{"tcp://localhost", "tcp://127.0.0.1:2375", "http://[::1]:2375/"},
		{"npipe:////./pipe/docker_engine", "npipe:////./pipe/dockerDesktopLinuxEngine"},
		{"unix:///no/such/docker.sock", "unix:///no/such/../such//docker.sock"},
	} {
		id := Endpoint{URL: spellings[0]}.ID()
		assert.Assert(t, !seen[id], id)
		seen[id] = true
		for _, url := range spellings {
			assert.Equal(t, Endpoint{URL: url}.ID(), id)
		}
	}
}

func TestAddressHasNoCredentials(t *testing.T) {
	assert.Equal(t, Endpoint{URL: "tcp://me:p@ss/word@nas:2375"}.Address(), "tcp://nas:2375")
}
