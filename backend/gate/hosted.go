package gate

import (
	"crypto/rand"

	"mcpops/backend/audit"
	"mcpops/backend/hosts"
	"mcpops/backend/policy"
)

// Policy returns the hosts and the config that this call runs under.
func (c *Call) Policy() *hosts.Set { return c.set }

// Hosted has the call audited as one of a hosted server on that host, which is "" for an external server.
func (c *Call) Hosted(host string) { c.host = host }

// Masked says that the result comes from hosted servers, and has been masked for their secrets.
func (c *Call) Masked() { c.masked = true }

// Begin puts a hosted call that may change something in the audit log, before it is relayed.
func (c *Call) Begin() error {
	c.id = rand.Text()[:12]
	if err := c.record(audit.Started, nil); err != nil {
		return policy.Refuse("no change is made that cannot be audited: %v", err)
	}
	return nil
}
