package gate

import (
	"os"
	"path/filepath"
	"slices"

	"mcpops/backend/engine"
	"mcpops/backend/policy"
)

// Shareable refuses a container whose volumes or namespaces a new one must not get.
func (t *Target) Shareable(c *engine.Container) error {
	if err := t.Unprotected(c); err != nil {
		return err
	}
	reach := hostReach(c, t.Host.Endpoint)
	if slices.ContainsFunc(c.Networks, func(n engine.Network) bool { return n.Name == "host" }) {
		reach = "is on the host's network"
	}
	if reach != "" {
		return policy.Refuse("%s %s, so a new container may share nothing with it", c.Name, reach)
	}
	return nil
}

// Command returns the command line that changes the host's settings, for a refusal.
func (t *Target) Command(flags ...string) string { return t.set.Command(t.Host.Name, flags...) }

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
