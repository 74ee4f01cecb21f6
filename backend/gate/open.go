package gate

import (
	"fmt"
	"strings"

	"mcpops/backend/hosts"
	"mcpops/backend/policy"
)

// Offered refuses a tool that no host allows. The name is that of the host that was asked for, if any.
func (c *Call) Offered(name string) error {
	served := c.set.Served()
	if len(c.set.Allowing(c.request.Need)) > 0 {
		return nil
	}
	if len(served) == 0 {
		return policy.Refuse("no host is open to assistants; the user can see why with: docker mcpops host ls")
	}
	h, err := hosts.Find(served, name)
	if err != nil {
		if h, err = hosts.Find(served, c.set.Default); err != nil {
			h = served[0]
		}
	}
	_, err = c.Open(h.Name)
	return err
}

// Open returns the host of that name if it allows the tool. With no name, a read gets the
// default host, and a write the only one.
func (c *Call) Open(name string) (*Target, error) {
	served := c.set.Served()
	if name == "" && (len(served) == 1 || c.request.Need == policy.Read) {
		name = c.set.Default
	}
	switch name {
	case "":
		return nil, fmt.Errorf("%s needs host: one of %s", c.request.Tool, strings.Join(hosts.Names(served), ", "))
	case Everywhere:
		return nil, fmt.Errorf(`%s takes one host, not "*": one of %s`, c.request.Tool, strings.Join(hosts.Names(served), ", "))
	}
	// A host that is off gets the same answer as one that does not exist.
	h, err := hosts.Find(served, name)
	if err != nil {
		return nil, policy.Refuse("%v", err)
	}
	c.host = h.Name
	return c.target(h)
}

func (c *Call) target(h *hosts.Host) (*Target, error) {
	if err := c.require(h, c.request.Need, c.request.Tool); err != nil {
		return nil, err
	}
	if h.Problem != nil {
		return nil, h.Problem
	}
	e, err := c.gate.pool.Get(h.Endpoint)
	if err != nil {
		return nil, err
	}
	t := &Target{Call: c, Host: h, Reader: e.Reader, engine: e}
	t.arrive()
	return t, nil
}

// require refuses unless a host has that access, naming the rule and what would lift it.
func (c *Call) require(h *hosts.Host, need policy.Access, what string) error {
	if h.Access >= need {
		return nil
	}
	why, lift := "", c.set.Command(h.Name, "--access", need.String())
	switch {
	case c.set.ReadOnly:
		return policy.Refuse("%s needs %s access, and this server runs with --read-only; the user can restart it without that flag", what, need)
	case h.HeldBy != "":
		why, lift = ", as "+h.HeldBy+" is the same endpoint", c.set.Command(h.HeldBy, "--access", need.String())
	case h.Lapsed != "":
		why = ", as its grant lapsed when the context was pointed at another endpoint"
	}
	return policy.Refuse("%s needs %s access and this host has %s%s. The user can allow it with: %s", what, need, h.Access, why, lift)
}

// OpenForSession is [Call.Open], except that no name is needed when the default host is
// local and the only one that allows shells.
func (c *Call) OpenForSession(name string) (*Target, error) {
	if name == "" && c.set.ShellsAreLocal() {
		name = c.set.Default
	}
	return c.Open(name)
}

// Command returns the command line that changes the host's settings, for a refusal.
func (t *Target) Command(flags ...string) string { return t.set.Command(t.Host.Name, flags...) }
