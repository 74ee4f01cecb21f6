package gate

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"mcpops/backend/output"
	"mcpops/backend/redact"
)

// maxObservedBytes stands in for the output budget, which is there for an assistant's context.
const maxObservedBytes = 4 << 20

// Observe runs a reading for the user's own eyes, and decodes its JSON result. It is under the policy and
// masked like any call, but is not audited: a page that polls would push out what assistants did.
func (g *Gate) Observe(ctx context.Context, req Request, op Operation, into any) error {
	req.Ask = func(string) error { return errors.New("a reading cannot change anything") }
	call := &Call{gate: g, request: req, started: time.Now(), masker: redact.New()}
	result, err := call.run(ctx, op)
	if err != nil {
		text, _ := output.Finish(output.Text(err.Error()), call.Masker(), maxObservedBytes) // Only JSON can fail.
		return Reply{Text: text, IsError: true}.Err(err)
	}
	text, err := output.Finish(result, call.Masker(), maxObservedBytes)
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(text), into)
}

// Err returns nil, or an error that reads as the masked reply and is of the same kind as its cause.
func (r Reply) Err(cause error) error {
	if !r.IsError {
		return nil
	}
	return maskedError{r.Text, cause}
}

type maskedError struct {
	text  string
	cause error
}

func (e maskedError) Error() string { return e.text }
func (e maskedError) Unwrap() error { return e.cause }
