package shell

import (
	"encoding/json"

	"mcpops/backend/gate"
	"mcpops/backend/output"
	"mcpops/backend/plain"
	"mcpops/backend/redact"
)

// Result is how a command went, or is going.
type Result struct {
	SessionID string `json:"sessionId,omitempty"`
	Host      string `json:"host,omitempty"`
	// Container, User and WorkingDir are for a command outside a session.
	Container  string `json:"container,omitempty"`
	User       string `json:"user,omitempty"`
	WorkingDir string `json:"workingDir,omitempty"`
	Command    string `json:"command,omitempty"`
	ExitCode   *int   `json:"exitCode"`
	Running    bool   `json:"running,omitempty"`
	Output     string `json:"output"`
	Note       string `json:"note,omitempty"`
	// Previous is the command before, if it ended with nobody waiting for it.
	Previous *Result `json:"previous,omitempty"`
}

// fill gives the result as much of the output as the call's budget has room for.
func (r *Result) fill(call *gate.Call, text ends) {
	const slack = 64
	rest, _ := json.Marshal(r) //nolint:errchkjson // Strings and numbers always encode.
	r.Output = text.fit(call.Budget()-len(rest)-slack, call.Masker())
}

// brief returns enough of a command to know it by. Masking comes first, as a cut could hide a secret from it.
func brief(command string, masker *redact.Masker) string {
	const most = 200
	return output.Clip(masker.Text(plain.Text(command)), most)
}
