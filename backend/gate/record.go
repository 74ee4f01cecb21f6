package gate

import (
	"crypto/rand"
	"errors"
	"time"

	"mcpops/backend/audit"
	"mcpops/backend/output"
	"mcpops/backend/policy"
	"mcpops/backend/redact"
)

// One call must not push the others out of the audit log.
const maxAuditArguments, maxAuditError, maxAuditName = 8 << 10, 1 << 10, 100

func outcomeOf(err error) audit.Outcome {
	_, refused := errors.AsType[*policy.RefusalError](err)
	switch {
	case err == nil:
		return audit.OK
	case errors.Is(err, ErrAsked):
		return audit.Asked
	case refused:
		return audit.Refused
	default:
		return audit.Failed
	}
}

// concealQuoted has the secrets in the call's arguments masked in an error, which may quote only a part of one.
func (c *Call) concealQuoted(message string) {
	c.Conceal(redact.Beginnings(message, redact.InArguments(c.request.Arguments))...)
}

// Begin puts a call that may change something in the audit log, before it does.
func (c *Call) Begin() error {
	c.id = rand.Text()[:12]
	if err := c.record(audit.Started, nil); err != nil {
		return policy.Refuse("no change is made that cannot be audited: %v", err)
	}
	return nil
}

func (c *Call) record(outcome audit.Outcome, cause error) error {
	// A call that ends early has not yet taught the masker its own secrets.
	masker := c.auditMasker().With(redact.InArguments(c.request.Arguments)...)
	entry := audit.Entry{
		Time: c.started.UTC().Truncate(time.Millisecond), ID: c.id, Host: c.host, Outcome: outcome,
		Client:     output.Head(masker.Text(c.request.Client), maxAuditName),
		Tool:       output.Head(masker.Text(c.request.Tool), maxAuditName),
		Arguments:  []byte("{}"),
		DurationMs: float64(time.Since(c.started).Microseconds()) / 1000,
	}
	if arguments, err := output.JSON(c.request.Arguments); err == nil && len(c.request.Arguments) > 0 {
		if text, err := output.Finish(arguments, masker, maxAuditArguments); err == nil {
			entry.Arguments = []byte(text)
		}
	}
	if cause != nil && outcome != audit.Asked {
		entry.Error, _ = output.Finish(output.Text(cause.Error()), masker, maxAuditError) // Only JSON can fail.
	}
	return c.gate.audit.Append(entry)
}
