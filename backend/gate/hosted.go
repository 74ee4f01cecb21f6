package gate

import "mcpops/backend/hosts"

// Hosted has the call audited as one of a hosted server on that host, which is "" for an external server.
func (c *Call) Hosted(host string) { c.host = host }

// PermitHosted is [Target.PermitWith] for a hosted server's tool, which gets no engine.
func (c *Call) PermitHosted(host *hosts.Host, action, detail string) error {
	_, err := (&Target{Call: c, Host: host}).PermitWith(action, detail)
	return err
}

// Masked says that the result comes from hosted servers, and has been masked for their secrets.
func (c *Call) Masked() { c.masked = true }
