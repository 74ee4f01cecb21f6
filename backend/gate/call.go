package gate

import (
	"sync"
	"time"

	"mcpops/backend/config"
	"mcpops/backend/hosts"
	"mcpops/backend/output"
	"mcpops/backend/redact"
)

// Call is one request on its way through the gate.
type Call struct {
	gate    *Gate
	request Request
	set     *hosts.Set
	started time.Time
	// host and id are for the audit log.
	host, id string
	// masked is set if the result needs no more masking.
	masked bool

	mu sync.Mutex
	// masker knows the secrets of every container that the call has looked at.
	masker *redact.Masker
	// unlearnt are the secrets that it gets before its next use. It is copied each time that it learns.
	unlearnt []string
	// notes are from the request's Arrive.
	notes []string
}

// Hosts returns the hosts that the assistant sees, and the name of the default one.
func (c *Call) Hosts() (served []*hosts.Host, standard string) { return c.set.Served(), c.set.Default }

// Policy returns the hosts and the config that this call runs under.
func (c *Call) Policy() *hosts.Set { return c.set }

// Budget is the most bytes that the result may have.
func (c *Call) Budget() int {
	if c.set == nil {
		return config.DefaultMaxOutputBytes
	}
	return c.set.Config.MaxOutputBytes
}

// Masker returns the masker for what the call sends to the assistant.
func (c *Call) Masker() *redact.Masker {
	if !c.gate.redact || c.masked {
		return nil
	}
	return c.auditMasker()
}

func (c *Call) auditMasker() *redact.Masker {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.masker, c.unlearnt = c.masker.With(c.unlearnt...), nil
	return c.masker
}

// Conceal has these values masked in the result and in the audit log.
func (c *Call) Conceal(secrets ...string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.unlearnt = append(c.unlearnt, secrets...)
}

// Client is the name that the assistant gave.
func (c *Call) Client() string { return c.request.Client }

// Progress tells the client what the call is doing, if it cares to know.
func (c *Call) Progress(format string, args ...any) {
	const maxBytes = 1 << 10
	if c.request.Progress != nil {
		message, _ := output.Finish(output.Textf(format, args...), c.Masker(), maxBytes) // Only JSON can fail.
		c.request.Progress(message)
	}
}
