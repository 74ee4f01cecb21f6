package hosted

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"

	"mcpops/backend/secrets"
)

// reload reads a server's cache file if it has changed, as it does when another process runs the server.
func (h *Hub) reload(s *server) {
	now, _ := os.Stat(h.cache.path(s.name))
	if unchanged(s.file, now) {
		return
	}
	s.file, s.catalog, s.vetted, h.offer = now, h.cache.read(s.name, s.key), nil, nil
	if s.catalog != nil {
		s.failure = nil
	}
}

func unchanged(was, now fs.FileInfo) bool {
	return was == nil && now == nil || was != nil && now != nil && os.SameFile(was, now) && was.ModTime().Equal(now.ModTime())
}

// vet drops a catalog that came from other settings. Start-up does not wait for this.
func (h *Hub) vet(s *server, folder fs.FileInfo) {
	if s.catalog == nil || unchanged(s.vetted, folder) {
		return
	}
	if s.vetted = folder; s.catalog.Settings != settingsOf(h.source, h.set.Config, s.name) {
		s.catalog, s.session, h.offer = nil, nil, nil
	}
}

// forgotten reports whether [Forget] has been called, as it is when a server has a new image.
func (h *Hub) forgotten(s *server) bool {
	_, err := os.Stat(h.cache.path(s.name))
	return errors.Is(err, fs.ErrNotExist)
}

// catchUp follows what other processes have done to a server's cache file.
func (h *Hub) catchUp(s *server) {
	if s.live() && s.file != nil && s.catalog != nil && h.forgotten(s) {
		s.session.end(errChanged)
		s.session = nil
	}
	if !s.live() {
		h.reload(s)
	}
}

// Tend ends the servers whose definitions or secrets have changed, and sets about listing those
// that are not known yet. It waits for none of them. Call it every moment.
func (h *Hub) Tend() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.follow()
	folder, _ := os.Stat(h.source.State.Path())
	discovering := map[string]int{}
	for _, s := range h.servers {
		if s.live() && s.catalog == nil {
			discovering[s.host]++
		}
	}
	for _, name := range slices.Sorted(maps.Keys(h.servers)) {
		s := h.servers[name]
		if h.catchUp(s); !s.live() {
			h.vet(s, folder)
			if s.catalog != nil {
				continue
			}
		}
		values, err := h.resolve(s)
		if err == nil && !s.live() && s.catalog == nil && s.due() && discovering[s.host] < maxDiscoveries {
			discovering[s.host]++
			h.start(s, values)
		}
	}
}

// due waits for the last session to have left its verdict.
func (s *server) due() bool { return s.session == nil || s.session.over && time.Now().After(s.retryAt) }

// resolve returns a server's values as they are now, and ends a session that has others.
func (h *Hub) resolve(s *server) (secrets.Resolved, error) {
	values, err := secrets.Resolve(h.source.State, h.set.Config, s.name)
	if was := s.session; was != nil && (err != nil || !slices.Equal(values.Env, was.values.Env) || !slices.Equal(values.Headers, was.values.Headers)) {
		was.end(errRotated)
		s.session, s.failure, s.backOff = nil, nil, 0
	}
	if err != nil {
		s.failure = err
	}
	return values, err
}
