package gate

import (
	"os"
	"path/filepath"
	"strings"

	"mcpops/backend/engine"
	"mcpops/backend/images"
	"mcpops/backend/policy"
	"mcpops/backend/state"
)

// What operations need to know of the user's own machine.

// State returns the state folder.
func (c *Call) State() state.Dir { return c.gate.source.State }

// DockerDir is the user's Docker config folder.
func (c *Call) DockerDir() string { return c.gate.source.DockerDir }

// Exposed returns which of the policy, the logins and the ways to engines a path on this machine
// holds or lies in, or "". The path must be free of links.
func (c *Call) Exposed(resolved string) string {
	private := []string{c.DockerDir(), c.gate.source.Path}
	if home, err := os.UserHomeDir(); err == nil {
		private = append(private, filepath.Join(home, ".ssh"))
	}
	for _, h := range c.set.All {
		if socket := h.Endpoint.Socket(); socket != "" {
			private = append(private, socket)
		}
	}
	// Some file systems ignore case.
	fold := func(p string) string { return strings.ToLower(filepath.ToSlash(p)) }
	for _, path := range private {
		target, _ := filepath.EvalSymlinks(path) // It need not exist.
		for _, p := range []string{path, target} {
			if p != "" && (policy.Folder(fold(resolved)).Holds(fold(p)) || policy.Folder(fold(p)).Holds(fold(resolved))) {
				return path
			}
		}
	}
	return ""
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

// Tracer finds out where the host's images came from, with the user's logins.
func (t *Target) Tracer() images.Tracer {
	return images.Tracer{Reader: t.Reader, Login: t.gate.source.Login}
}
