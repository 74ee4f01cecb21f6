package gate

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"mcpops/backend/hosts"
	"mcpops/backend/output"
	"mcpops/backend/policy"
	"mcpops/backend/redact"
)

// Everywhere is the host name that means all of them.
const Everywhere = "*"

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

// Answer is what one host gave to a call on several.
type Answer[T any] struct {
	// Host is "" unless the call was on every host.
	Host  string
	Value T
}

// Each reads the host of that name or, for "*", all at once. Hosts that fail then become
// notes, and it is an error only if all do.
func Each[T any](ctx context.Context, c *Call, name string, read func(*Target) (T, error)) (answers []Answer[T], notes []string, err error) {
	if name != Everywhere {
		t, err := c.Open(name)
		if err != nil {
			return nil, nil, err
		}
		value, err := read(t)
		return []Answer[T]{{Value: value}}, nil, err
	}
	c.host = Everywhere
	all := hosts.Distinct(c.set.Allowing(c.request.Need))
	values, failures := make([]T, len(all)), make([]error, len(all))
	var group sync.WaitGroup
	for i, h := range all {
		group.Go(func() {
			t, err := c.target(h)
			if err == nil {
				err = t.Reader.Reach(ctx)
			}
			if err == nil {
				values[i], err = read(t)
			}
			failures[i] = err
		})
	}
	group.Wait()
	for i, h := range all {
		if failures[i] != nil {
			notes = append(notes, fmt.Sprintf("%s: %v", h.Name, failures[i]))
		} else {
			answers = append(answers, Answer[T]{h.Name, values[i]})
		}
	}
	if len(answers) == 0 {
		return nil, nil, errors.New(strings.Join(notes, "\n"))
	}
	return answers, notes, nil
}
