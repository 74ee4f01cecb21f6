// Package gate is the one way from a tool to an engine. It applies the user's policy as it
// stands at that moment, audits the call, and masks and bounds the answer.
package gate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"

	"mcpops/backend/audit"
	"mcpops/backend/engine"
	"mcpops/backend/hosts"
	"mcpops/backend/output"
	"mcpops/backend/policy"
	"mcpops/backend/redact"
)

// Gate serves the calls of one process.
type Gate struct {
	source *hosts.Source
	pool   engine.Pool
	audit  audit.Log
	redact bool
}

// New returns a gate to the source's hosts. Without redaction results are not masked; the audit log always is.
func New(source *hosts.Source, redaction bool) *Gate {
	return &Gate{source: source, audit: audit.In(source.State), redact: redaction}
}

// Hosts returns the hosts and their rules as they are now.
func (g *Gate) Hosts() (*hosts.Set, error) { return g.source.Load() }

// Source returns where the hosts, and the state folder, come from.
func (g *Gate) Source() *hosts.Source { return g.source }

// Close ends every connection.
func (g *Gate) Close() { g.pool.Close() }

// Request is a call of a tool.
type Request struct {
	Client, Tool string
	Arguments    json.RawMessage
	// Need is the access that the tool takes.
	Need policy.Access
	// Ask puts a question to the person, and returns nil for a yes. It is nil if the client cannot ask.
	Ask func(question string) error
	// Progress tells the client how a long call is going. It may be nil.
	Progress func(message string)
	// Arrive, unless nil, runs on each host that the call opens. Its notes follow the result.
	Arrive func(*Target) (notes []string)
}

// Reply is what the assistant is told.
type Reply struct {
	Text    string
	IsError bool
}

// ErrAsked is what Ask returns when the answer will come with a repeat of the call.
var ErrAsked = errors.New("waiting for the user's answer")

// Operation is the work of a tool.
type Operation func(context.Context, *Call) (output.Result, error)

// Do runs an operation under the policy.
func (g *Gate) Do(ctx context.Context, req Request, op Operation) Reply {
	call := &Call{gate: g, request: req, started: time.Now(), masker: redact.New()}
	result, err := call.run(ctx, op)
	var text string
	if err == nil {
		result.Notes = append(result.Notes, call.notes...)
		text, err = output.Finish(result, call.Masker(), call.Budget())
	}
	if err != nil {
		if ctx.Err() != nil && errors.Is(err, context.Canceled) {
			err = errors.New("the call was cancelled")
		}
		message := err.Error()
		call.concealQuoted(message)
		if call.host != "" && call.host != Everywhere {
			message = call.host + ": " + message
		}
		failure := output.Text(message)
		failure.Notes = call.notes
		text, _ = output.Finish(failure, call.Masker(), call.Budget()) // Only JSON can fail.
	}
	if err := call.record(outcomeOf(err), err); err != nil {
		slog.Warn("a call is missing from the audit log", "tool", req.Tool, "error", err)
	}
	return Reply{Text: text, IsError: err != nil}
}

func (c *Call) run(ctx context.Context, op Operation) (result output.Result, err error) {
	// A fault in one tool must not end the others' shells and servers.
	defer func() {
		if fault := recover(); fault != nil {
			slog.Error("a tool panicked", "tool", c.request.Tool, "stack", string(debug.Stack()))
			err = fmt.Errorf("a fault in MCP Ops ended this call: %v", fault)
		}
	}()
	if c.set, err = c.gate.source.Load(); err != nil {
		return result, policy.Refuse("no call is allowed until this is fixed: %v", err)
	}
	return op(ctx, c)
}
