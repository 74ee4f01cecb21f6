package control

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"mcpops/backend/shell"
	"mcpops/backend/state"
)

// Session is an open shell of some running server.
type Session struct {
	shell.Info
	peer Peer
}

// Sessions returns the open shells of some servers.
func Sessions(peers []Peer) []Session {
	var sessions []Session
	for _, p := range peers {
		for _, info := range p.Sessions {
			sessions = append(sessions, Session{info, p})
		}
	}
	return sessions
}

// Find returns the open session with that id, or unique prefix of one.
func Find(dir state.Dir, id string) (Session, error) {
	var matches []Session
	var ids []string
	peers := Servers(dir)
	for _, s := range Sessions(peers) {
		if id != "" && strings.HasPrefix(s.ID, id) {
			matches, ids = append(matches, s), append(ids, s.ID)
		}
	}
	switch len(matches) {
	case 0:
		if i := slices.IndexFunc(peers, func(p Peer) bool { return p.Err != nil }); i >= 0 {
			return Session{}, fmt.Errorf("no open session %q was found, but %w", id, peers[i].Err)
		}
		return Session{}, fmt.Errorf("no open session %q; see docker mcpops session ls", id)
	case 1:
		return matches[0], nil
	default:
		return Session{}, fmt.Errorf("%q could be %s", id, strings.Join(ids, " or "))
	}
}

// Transcript passes on the session's masked commands and output; with follow, until the session or ctx ends.
func (s Session) Transcript(ctx context.Context, follow bool, each func(text string) error) error {
	for offset, first := int64(0), true; ; first = false {
		var excerpt shell.Excerpt
		err := s.peer.request(ctx, http.MethodGet, fmt.Sprintf("%s?offset=%d&wait=%t", s.path(), offset, follow), &excerpt)
		if err != nil && (first && ctx.Err() == nil || !follow) {
			return err
		} else if err != nil {
			return nil //nolint:nilerr // The server's exit is one way for a session to end.
		}
		if err := each(excerpt.Text); err != nil || !follow || excerpt.Ended {
			return err
		}
		offset = excerpt.Next
	}
}

// Interrupt stops the session's command.
func (s Session) Interrupt(ctx context.Context) error {
	return s.peer.request(ctx, http.MethodPost, s.path()+"/interrupt", nil)
}

// Close ends the session, and all that it started.
func (s Session) Close(ctx context.Context) error {
	return s.peer.request(ctx, http.MethodDelete, s.path(), nil)
}

func (s Session) path() string { return "/sessions/" + url.PathEscape(s.ID) }
