package gate

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"mcpops/backend/output"
	"mcpops/backend/policy"
)

// Aside does other work on a call's host, as a call of its own that needs full access and cannot
// ask the person. The tool and arguments are what the audit log shows.
func (t *Target) Aside(ctx context.Context, tool string, arguments map[string]string, work func(*Target) (output.Result, error)) Reply {
	encoded, _ := json.Marshal(arguments) //nolint:errchkjson // Strings encode.
	req := Request{Client: t.request.Client, Tool: tool, Arguments: encoded, Need: policy.Full}
	return t.gate.Do(ctx, req, func(_ context.Context, call *Call) (output.Result, error) {
		target, err := call.Open(t.Host.Name)
		if err != nil {
			return output.Result{}, err
		}
		return work(target)
	})
}

// arrive lets the request look at a host before the operation does.
func (t *Target) arrive() {
	if t.request.Arrive == nil {
		return
	}
	notes := t.request.Arrive(t)
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, note := range notes {
		if !slices.Contains(t.notes, note) {
			t.notes = append(t.notes, note)
		}
	}
}

// DropNotes withdraws the notes that start with prefix, once the operation has seen to their subject.
func (c *Call) DropNotes(prefix string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.notes = slices.DeleteFunc(c.notes, func(note string) bool { return strings.HasPrefix(note, prefix) })
}
