// Package console does what the user asks for in the page. It goes through the same gate and
// audit log as an assistant's calls.
package console

import (
	"context"
	"encoding/json"
	"sync"

	"mcpops/backend/control"
	"mcpops/backend/gate"
	"mcpops/backend/hosts"
	"mcpops/backend/output"
	"mcpops/backend/policy"
	"mcpops/backend/shell"
)

// Client is the name under which the user's own calls are audited.
const Client = "mcpops ui"

// Console is safe for concurrent use.
type Console struct {
	ctx    context.Context
	gate   *gate.Gate
	shells shell.Manager

	mu     sync.Mutex
	socket *control.Server
}

// New opens nothing yet. Its background work ends with ctx.
func New(ctx context.Context, source *hosts.Source) *Console {
	return &Console{ctx: ctx, gate: gate.New(source, true)}
}

// Close ends the user's shells, and every connection.
func (c *Console) Close() {
	c.shells.CloseAll()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.socket != nil {
		c.socket.Close()
	}
	c.gate.Close()
}

// call runs an operation under the name of the tool that does the same, and returns its masked result.
func (c *Console) call(ctx context.Context, tool string, need policy.Access, arguments any, op gate.Operation) (string, error) {
	data, err := json.Marshal(arguments)
	if err != nil {
		return "", err
	}
	// The person who would be asked is the one who clicked.
	req := gate.Request{Client: Client, Tool: tool, Arguments: data, Need: need, Ask: func(string) error { return nil }}
	var cause error
	reply := c.gate.Do(ctx, req, func(ctx context.Context, call *gate.Call) (result output.Result, _ error) {
		result, cause = op(ctx, call)
		return result, cause
	})
	return reply.Text, reply.Err(cause)
}
