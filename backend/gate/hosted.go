package gate

import "mcpops/backend/hosts"

// Policy returns the hosts and the config that this call runs under.
func (c *Call) Policy() *hosts.Set { return c.set }

// Hosted has the call audited as one of a hosted server on that host, which is "" for an external server.
func (c *Call) Hosted(host string) { c.host = host }

// Masked says that the result comes from hosted servers, and has been masked for their secrets.
func (c *Call) Masked() { c.masked = true }
