package gate

import (
	"os"
	"path/filepath"

	"mcpops/backend/engine"
	"mcpops/backend/images"
	"mcpops/backend/state"
)

// What operations need to know of the user's own machine.

// State returns the state folder.
func (c *Call) State() state.Dir { return c.gate.source.State }

// DockerDir is the user's Docker config folder.
func (c *Call) DockerDir() string { return c.gate.source.DockerDir }

// PrivatePaths are where this machine keeps the policy, the logins and the ways to engines.
func (c *Call) PrivatePaths() []string {
	paths := []string{c.DockerDir(), c.gate.source.Path}
	if home, err := os.UserHomeDir(); err == nil {
		paths = append(paths, filepath.Join(home, ".ssh"))
	}
	for _, h := range c.set.All {
		if socket := h.Endpoint.Socket(); socket != "" {
			paths = append(paths, socket)
		}
	}
	return paths
}

// Proxies returns the proxy variables that the CLI gives new containers on the host.
func (t *Target) Proxies() []string {
	if t.gate.source.Proxies == nil {
		return nil
	}
	return t.gate.source.Proxies(t.Host.Endpoint.URL)
}

// Puller pulls to an engine that [Target.Permit] gave, with the user's logins, and reports progress to the client.
func (t *Target) Puller(e *engine.Engine) images.Puller {
	return images.Puller{Engine: e, Login: t.gate.source.Login, Progress: func(line string) { t.Progress("%s", line) }}
}
