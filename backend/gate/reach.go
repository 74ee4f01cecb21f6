package gate

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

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
		if m.Type == "bind" && givesEngine(m, endpoint) {
			return "mounts the host's " + m.Source
		}
	}
	return ""
}

func givesEngine(bind engine.Mount, endpoint engine.Endpoint) bool {
	socket := endpoint.Socket()
	return socket != "" && policy.Folder(bind.Source).Holds(socket) || policy.EscapingMount(bind.Source, bind.Destination)
}

// shellReach is hostReach, and also finds what takes more than the container's record: a volume that
// is a folder of the host and, on this machine, links, and folders that hold the policy or the user's keys.
func (t *Target) shellReach(ctx context.Context, c *engine.Container) (string, error) {
	if reach := hostReach(c, t.Host.Endpoint); reach != "" {
		return reach, nil
	}
	binds, err := t.Reader.Binds(ctx, c)
	if err != nil {
		return "", err
	}
	for _, m := range binds {
		reach := "mounts the host's " + m.Source
		if givesEngine(m, t.Host.Endpoint) {
			return reach, nil
		}
		if !t.Host.Endpoint.Local() {
			continue
		}
		path := policy.OnHost(m.Source)
		resolved, _ := filepath.EvalSymlinks(path) // One that this user cannot see goes by its name.
		if m.Source = cmp.Or(resolved, path); givesEngine(m, t.Host.Endpoint) {
			return reach, nil
		}
		if private := t.Exposed(m.Source); private != "" {
			return reach + ", which exposes " + private, nil
		}
	}
	return "", nil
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
