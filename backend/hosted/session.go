package hosted

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"sync/atomic"
	"time"

	"mcpops/backend/secrets"
)

const (
	// heartbeat is how often a call that waits for its server shows that it is alive.
	heartbeat = time.Second
	// relistPause keeps a server that never stops announcing changes from keeping us busy.
	relistPause = 100 * time.Millisecond
)

var errListed = errors.New("the server was started only to be listed")

// session is one run of a server, from the moment that it is asked for.
type session struct {
	*client
	values   secrets.Resolved
	settings string
	// Requests can be sent once greeted is closed, and the server's catalog is fresh once listed is.
	greeted, listed chan struct{}
	// status says what the start is doing.
	status atomic.Value
	// used and over are under the hub's lock. A session that no call has used ends once it is listed.
	used, over bool
}

// start begins a session in the background. The caller holds the lock.
func (h *Hub) start(s *server, values secrets.Resolved) {
	run := &session{client: newClient(h.life, s.name), values: values, greeted: make(chan struct{}), listed: make(chan struct{})}
	run.status.Store("starting")
	s.session = run
	if h.life.Err() != nil {
		return
	}
	def := s.def
	run.settings = settingsOf(h.source, h.set.Config, s.name)
	h.running.Go(func() {
		defer run.release()
		err := run.connect(h.runtime, def, values, func(status string) { run.status.Store(status) })
		if err == nil {
			close(run.greeted)
			err = h.keepListed(s, run)
		}
		run.end(err)
		h.finish(s, run)
	})
}

// keepListed lists the server, and again whenever it announces a change, until the session ends.
func (h *Hub) keepListed(s *server, run *session) error {
	for first := true; ; first = false {
		cat, err := run.catalog(s.key, run.settings)
		switch {
		case err == nil:
			h.learn(s, run, cat)
		case first:
			return err
		default:
			run.log(err.Error())
		}
		if first {
			close(run.listed)
		}
		if !sleep(run.life, relistPause) {
			return nil
		}
		select {
		case <-run.changed:
		case <-run.life.Done():
			return nil
		}
	}
}

// learn takes a fresh catalog, and ends a session that was started only for that.
func (h *Hub) learn(s *server, run *session, cat *catalog) {
	if err := h.cache.write(s.name, cat); err != nil {
		slog.Warn("a hosted server will have to be started to be listed", "server", s.name, "error", err)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	s.file, _ = os.Stat(h.cache.path(s.name))
	s.catalog, s.vetted, s.failure, s.backOff, h.offer = cat, nil, nil, 0, nil
	if !run.used {
		run.end(errListed)
	}
}

// finish records why a session ended, and when to try listing the server again.
func (h *Hub) finish(s *server, run *session) {
	h.mu.Lock()
	defer h.mu.Unlock()
	run.over = true
	if cause := context.Cause(run.life); s.session == run && !errors.Is(cause, errListed) {
		s.failure = concealed(cause, run.values)
		s.backOff = min(max(firstRetry, 2*s.backOff), lastRetry)
		s.retryAt = time.Now().Add(s.backOff)
	}
}

// await waits for a stage of the start. The start goes on if the caller gives up, for the next call's sake.
func (run *session) await(ctx context.Context, stage <-chan struct{}, progress func(Progress)) error {
	for {
		select {
		case <-stage:
			return nil
		case <-run.life.Done():
			return context.Cause(run.life)
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(heartbeat):
			if status, _ := run.status.Load().(string); progress != nil {
				progress(Progress{Message: status})
			}
		}
	}
}
