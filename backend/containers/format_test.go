package containers

import (
	"testing"

	"gotest.tools/v3/assert"

	"mcpops/backend/engine"
)

func TestStatus(t *testing.T) {
	for want, c := range map[string]engine.Summary{
		"running 2h (healthy)":  {State: "running", Status: "Up 2 hours (healthy)"},
		"exited (137) 1m ago":   {State: "exited", Status: "Exited (137) About a minute ago"},
		"restarting (1) 1s ago": {State: "restarting", Status: "Restarting (1) 1 second ago"},
		"paused 3w":             {State: "paused", Status: "Up 3 weeks (Paused)"},
		"created":               {State: "created", Status: "Created"},
		"removing":              {State: "removing", Status: "Removal In Progress"},
	} {
		assert.Equal(t, Status(c), want)
	}
}

func TestPorts(t *testing.T) {
	port := func(address string, public, private int, protocol string) engine.Port {
		return engine.Port{Address: address, Public: public, Private: private, Protocol: protocol}
	}
	assert.DeepEqual(t, Ports([]engine.Port{
		port("::", 8080, 80, "tcp"), port("0.0.0.0", 8080, 80, "tcp"), port("", 0, 9000, "tcp"), port("::1", 5432, 5432, "tcp"),
		port("127.0.0.1", 7001, 6001, "udp"), port("127.0.0.1", 7000, 6000, "udp"),
	}), []string{"8080->80", "9000", "[::1]:5432->5432", "127.0.0.1:7000-7001->6000-6001/udp"})
}
