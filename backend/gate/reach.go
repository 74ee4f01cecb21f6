package gate

import (
	"slices"
	"strings"

	"mcpops/backend/engine"
	"mcpops/backend/policy"
)

// hostReach says how a shell in the container would be one on the host, if it would.
func hostReach(c *engine.Container, endpoint engine.Endpoint) string {
	if c.Isolation.Privileged {
		return "is privileged"
	}
	for _, kind := range []string{"pid", "network", "ipc", "uts", "user"} {
		switch mode := c.Isolation.Namespaces[kind]; {
		case mode == "host":
			return "shares the host's " + kind + " namespace"
		case mode != "" && kind == "pid":
			// Through /proc it would be a shell in that container too, which may be protected.
			return "shares another container's processes"
		}
	}
	for _, capability := range c.Isolation.Capabilities {
		if policy.EscapingCapability(capability) {
			return "has the capability " + capability
		}
	}
	for _, device := range c.Isolation.Devices {
		if policy.EscapingDevice(device) {
			return "has the device " + device
		}
	}
	for _, m := range c.Mounts {
		socket := endpoint.Socket()
		holdsSocket := socket != "" && strings.HasPrefix(socket+"/", strings.TrimSuffix(m.Source, "/")+"/")
		if m.Type == "bind" && (holdsSocket || policy.EscapingMount(m.Source, m.Destination)) {
			return "mounts the host's " + m.Source
		}
	}
	return ""
}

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
