// Package shell keeps shells open in containers, and runs commands in them.
package shell

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"mcpops/backend/gate"
	"mcpops/backend/hosts"
)

const (
	maxSessions = 64
	idleLimit   = time.Hour
	// maxEnded is how many ended sessions are remembered, to say why they ended.
	maxEnded = 32
	// closePatience bounds the wait for a session's processes to go. They go whether or not we wait.
	closePatience = 3 * time.Second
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
type Manager struct {
	mu sync.Mutex
	// sessions are oldest first, and include some that have ended.
	sessions []*session
	opening  int
}

// reserve holds a place for a session while it opens.
func (m *Manager) reserve() (release func(), err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.sessions)-m.countEnded()+m.opening >= maxSessions {
		return nil, fmt.Errorf("%d sessions are open, which is the most; close_session ends one", maxSessions)
	}
	m.opening++
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.opening--
	}, nil
}

func (m *Manager) countEnded() (n int) {
	for _, s := range m.sessions {
		if isClosed(s.ended) {
			n++
		}
	}
	return n
}

func (m *Manager) add(s *session) {
	m.mu.Lock()
	defer m.mu.Unlock()
	surplus := m.countEnded() - maxEnded
	m.sessions = append(slices.DeleteFunc(m.sessions, func(old *session) bool {
		if !isClosed(old.ended) {
			return false
		}
		surplus--
		return surplus >= 0
	}), s)
}

func (m *Manager) all() []*session {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.sessions)
}

func (m *Manager) find(id string) *session {
	for _, s := range m.all() {
		if s.id == id {
			return s
		}
	}
	return nil
}

// List returns the open sessions, oldest first.
func (m *Manager) List() []Info {
	list := []Info{}
	for _, s := range m.all() {
		if info, open := s.describe(); open {
			list = append(list, info)
		}
	}
	return list
}

// Transcript returns a session's masked commands and output from an offset on. With wait, it
// blocks until there is something new, the session ends or ctx does. It reports whether it knows the id.
func (m *Manager) Transcript(ctx context.Context, id string, offset int64, wait bool) (Excerpt, bool) {
	s := m.find(id)
	if s == nil {
		return Excerpt{}, false
	}
	for {
		s.mu.Lock()
		excerpt, grown, masker := s.transcript.from(max(offset, 0)), s.transcript.growth(), s.masker
		excerpt.Ended = s.reason != ""
		s.mu.Unlock()
		if excerpt.Text != "" || excerpt.Ended || !wait {
			// A value can turn out to be a secret after it was written.
			excerpt.Text = masker.Text(excerpt.Text)
			return excerpt, true
		}
		select {
		case <-grown:
		case <-ctx.Done():
			return excerpt, true
		}
	}
}

// Interrupt stops a session's command on the user's behalf. It reports whether it knows the id.
func (m *Manager) Interrupt(id string) bool {
	s := m.find(id)
	if s == nil {
		return false
	}
	s.mu.Lock()
	c := s.command
	s.mu.Unlock()
	s.interrupt(c, "Interrupted by the user.")
	return true
}

// Ending is what became of a session that was closed.
type Ending struct {
	Host string
	// Clean is set if its processes are known to be gone.
	Clean bool
}

// Close ends a session, if it is open. The assistant is told the reason at its next use.
func (m *Manager) Close(id, reason string) (_ Ending, open bool) {
	s := m.find(id)
	if s == nil || !s.end(reason) {
		return Ending{}, false
	}
	select {
	case <-s.swept:
		return Ending{Host: s.place.pass.Host, Clean: s.clean}, true
	case <-time.After(closePatience):
		return Ending{Host: s.place.pass.Host}, true
	}
}

// Enforce closes the sessions that a policy does not allow, and those that have been idle too long.
func (m *Manager) Enforce(set *hosts.Set) {
	now := time.Now()
	for _, s := range m.all() {
		if isClosed(s.ended) {
			continue
		}
		if err := gate.Revoked(set, s.place.pass); err != nil {
			s.end(fmt.Sprintf("the policy no longer allows it (%v)", err))
		} else if now.Sub(s.idleSince(now)) > idleLimit {
			s.end("it was idle for an hour")
		}
	}
}

// CloseAll ends every session.
func (m *Manager) CloseAll() {
	var group sync.WaitGroup
	for _, s := range m.all() {
		group.Go(func() { m.Close(s.id, "the server is stopping") })
	}
	group.Wait()
}
