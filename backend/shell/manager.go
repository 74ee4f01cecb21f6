// Package shell keeps shells open in containers, and runs commands in them.
package shell

import (
	"context"
	"time"

	"mcpops/backend/hosts"
)

// Info describes an open session. Its text is masked.
type Info struct {
	ID          string    `json:"sessionId"`
	Host        string    `json:"host"`
	Container   string    `json:"container"`
	ContainerID string    `json:"containerId"`
	Client      string    `json:"client"`
	Shell       string    `json:"shell"`
	User        string    `json:"user"`
	WorkingDir  string    `json:"workingDir"`
	CreatedAt   time.Time `json:"createdAt"`
	LastUsedAt  time.Time `json:"lastUsedAt"`
	// Running is the command that has not ended yet, if any.
	Running string `json:"running,omitempty"`
}

// Excerpt is a part of a session's transcript.
type Excerpt struct {
	Text string `json:"text"`
	// Next is the offset at which to go on.
	Next  int64 `json:"next"`
	Ended bool  `json:"ended"`
}

// Manager holds the sessions of one process. Its zero value is ready for use.
type Manager struct{}

// List returns the open sessions, oldest first.
func (m *Manager) List() []Info { return nil }

// Transcript returns a session's masked commands and output from an offset on. With wait, it
// blocks until there is something new, the session ends or ctx does. It reports whether it knows the id.
func (m *Manager) Transcript(ctx context.Context, id string, offset int64, wait bool) (Excerpt, bool) {
	return Excerpt{}, false
}

// Interrupt stops a session's command on the user's behalf. It reports whether it knows the id.
func (m *Manager) Interrupt(id string) bool { return false }

// Close ends a session, and reports whether it was open. The assistant is told the reason at its next use.
func (m *Manager) Close(id, reason string) bool { return false }

// Enforce closes the sessions that a policy does not allow.
func (m *Manager) Enforce(set *hosts.Set) {}

// CloseAll ends every session.
func (m *Manager) CloseAll() {}
