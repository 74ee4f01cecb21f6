package tools

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"maps"
	"sync"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpops/backend/gate"
	"mcpops/backend/policy"
)

const (
	answerKey = "confirm"
	// answerWait is how long a question stays open. A yes from much later is about another situation.
	answerWait = 10 * time.Minute
)

// questions are the confirmations that await an answer. A question goes out as the call's
// result, and the answer comes with a repeat of the call, which carries a state of the
// client's choosing. So the state is only a random key: what it stands for stays here, and is used once.
type questions struct {
	mu   sync.Mutex
	open map[string]question
}

type question struct {
	subject [sha256.Size]byte
	asked   time.Time
}

func canAsk(call *mcp.CallToolRequest) bool {
	capabilities := call.ClientCapabilities()
	if capabilities == nil || capabilities.Elicitation == nil {
		return false
	}
	return capabilities.Elicitation.Form != nil || capabilities.Elicitation.URL == nil
}

// ask returns nil and nil if the call carries a yes to this very question. If it carries no
// answer, it returns the result that asks for one.
func (q *questions) ask(call *mcp.CallToolRequest, text string) (*mcp.CallToolResult, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	maps.DeleteFunc(q.open, func(_ string, open question) bool { return time.Since(open.asked) > answerWait })
	subject := subjectOf(call, text)
	if key := call.Params.RequestState; key != "" {
		open, known := q.open[key]
		delete(q.open, key)
		if !known || open.subject != subject {
			return nil, policy.Refuse("the confirmation is not for this call, or the containers have changed since; call again to ask anew")
		}
		if answer, ok := call.Params.InputResponses[answerKey].(*mcp.ElicitResult); !ok || answer.Action != "accept" {
			return nil, policy.ErrDeclined
		}
		return nil, nil
	}
	if q.open == nil {
		q.open = map[string]question{}
	}
	key := rand.Text()
	q.open[key] = question{subject, time.Now()}
	// Accepting is the yes, so the form has no fields.
	form := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	return &mcp.CallToolResult{
		RequestState:  key,
		InputRequests: mcp.InputRequestMap{answerKey: &mcp.ElicitParams{Mode: "form", Message: text, RequestedSchema: form}},
	}, gate.ErrAsked
}

// subjectOf is the same for the same call, however the client orders or spaces its arguments.
func subjectOf(call *mcp.CallToolRequest, text string) [sha256.Size]byte {
	var arguments any
	// The call has come this far, so its arguments are JSON.
	_ = json.Unmarshal(call.Params.Arguments, &arguments)
	canonical, _ := json.Marshal([]any{call.Params.Name, arguments, text}) //nolint:errchkjson // What was decoded encodes.
	return sha256.Sum256(canonical)
}
