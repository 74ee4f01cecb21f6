package gate

// Hosted has the call audited as one of a hosted server on that host, which is "" for an external server.
func (c *Call) Hosted(host string) { c.host = host }

// Masked says that the result comes from hosted servers, and has been masked for their secrets.
func (c *Call) Masked() { c.masked = true }
