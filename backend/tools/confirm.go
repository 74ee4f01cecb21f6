package tools

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"maps"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpops/backend/gate"
	"mcpops/backend/policy"
)

const (
	answerKey = "confirm"
	// answerWait is how long a question stays open. A yes from much later is about another situation.
	answerWait = 10 * time.Minute
)

// confirmation is the form for a question of ours. Accepting is the yes, so it has no fields.
func confirmation(text string) json.RawMessage {
	form, _ := json.Marshal(mcp.ElicitParams{Mode: "form", Message: text, RequestedSchema: objectSchema()}) //nolint:errchkjson // Strings encode.
	return form
}

// verdict returns nil if a confirmation was put to the person, and accepted.
func verdict(answer json.RawMessage, failure error) error {
	if failure != nil {
		return policy.Refuse("the client could not ask the user, and nothing was changed: %v", failure)
	}
	var result mcp.ElicitResult
	if json.Unmarshal(answer, &result) != nil || result.Action != "accept" {
		return policy.ErrDeclined
	}
	return nil
}

// questions are the confirmations that await an answer, which comes with a repeat of the call. A stateless
// client carries the state between the two. So that is only a random key: what it stands for stays here, and is used once.
type questions struct {
	mu   sync.Mutex
	open map[string]question
}

type question struct {
	subject [sha256.Size]byte
	asked   time.Time
}

// add returns the key of a new question about a call.
func (q *questions) add(call gate.Request, text string) (key string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	maps.DeleteFunc(q.open, func(_ string, open question) bool { return time.Since(open.asked) > answerWait })
	if q.open == nil {
		q.open = map[string]question{}
	}
	key = rand.Text()
	q.open[key] = question{subjectOf(call, text), time.Now()}
	return key
}

// redeem uses up a key, and refuses unless it was given for this very question about this very call.
func (q *questions) redeem(key string, call gate.Request, text string) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	open, known := q.open[key]
	delete(q.open, key)
	if !known || time.Since(open.asked) > answerWait || open.subject != subjectOf(call, text) {
		return policy.Refuse("the confirmation is not for this call, or the containers have changed since; call again to ask anew")
	}
	return nil
}

// subjectOf is the same for the same call, however the client orders or spaces its arguments.
func subjectOf(call gate.Request, text string) [sha256.Size]byte {
	var arguments any
	// The call has come this far, so its arguments are JSON.
	_ = json.Unmarshal(call.Arguments, &arguments)
	canonical, _ := json.Marshal([]any{call.Tool, arguments, text}) //nolint:errchkjson // What was decoded encodes.
	return sha256.Sum256(canonical)
}
