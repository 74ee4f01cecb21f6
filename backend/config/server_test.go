package config

import (
	"testing"

	"gotest.tools/v3/assert"
)

func TestBadServers(t *testing.T) {
	for entry, want := range map[string]string{
		`"A": {"image": "i"}`: "cannot name a server",
		`"a": {}`:             "needs a command",
		`"a": {"image": "i", "keepRunning": true}`:      "needs the transport",
		`"a": {"image": "i", "cpus": "2"}`:              "must be a number",
		`"a": {"image": "i", "mounts": ["./x:/x"]}`:     "absolute path",
		`"a": {"image": "i", "env": ["A", "A=b"]}`:      "given twice",
		`"a": {"url": "https://u:p@h/mcp"}`:             "must not hold",
		`"a": {"url": "https://h/mcp", "memory": "1g"}`: "takes no memory",
	} {
		_, err := Parse("c.json", []byte("{\"servers\": {\n"+entry+"}}"))
		assert.ErrorContains(t, err, want)
		assert.ErrorContains(t, err, "line 2")
	}
}

func TestServerDefaults(t *testing.T) {
	assert.Equal(t, Server{URL: "https://h/sse?x=1"}.WithDefaults().Transport, SSE)
	assert.DeepEqual(t, Server{URL: "https://h/mcp"}.WithDefaults(), Server{URL: "https://h/mcp", Transport: HTTP})
	assert.DeepEqual(t, Server{Transport: HTTP}.WithDefaults(),
		Server{Image: DefaultImage, Transport: HTTP, Port: 8080, Path: "/mcp", Memory: "1g", CPUs: 1, PIDs: 256})
}
