package shell

import (
	"context"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"mcpops/backend/engine"
	"mcpops/backend/redact"
)

// session is a worker, its watchdog, and what they have said.
type session struct {
	id, tag string
	place   *place
	engine  *engine.Engine
	dog     *watchdog
	// redacts is false under --no-redact, which does not reach the transcript.
	redacts bool
	// ended is closed when the session ends, and swept when its processes have been dealt with.
	ended, swept chan struct{}
	clean        bool
	// silences is the host's count of them when the streams were last known to work.
	silences atomic.Uint64

	mu     sync.Mutex
	info   Info
	reason string
	// worker is nil after a shell was lost, until the next command starts another.
	worker *worker
	// lossUntold is set when the assistant has yet to hear of that.
	lossUntold bool
	// command is the latest, running or not.
	command  *command
	commands int

	secrets []string
	masker  *redact.Masker
	envRead time.Time

	filter     filter
	unread     ends
	lastOutput time.Time
	transcript transcript
}

// start starts the two processes at once, since each takes the engine a while.
func (s *session) start(ctx context.Context) error {
	ctx, stop := s.engine.Watch(ctx)
	defer stop()
	s.silences.Store(s.engine.Silences())
	var group sync.WaitGroup
	var dogErr error
	group.Go(func() { s.dog, dogErr = startWatchdog(ctx, s.engine, s.place, s.tag) })
	w, err := s.startWorker(ctx, s.engine, s.place.dir)
	group.Wait()
	switch {
	case dogErr != nil && err == nil:
		w.process.Close()
		return dogErr
	case dogErr != nil:
		return dogErr
	case err != nil:
		s.dog.finish()
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.worker = w
	go func() {
		select {
		case <-s.dog.gone:
			s.end(s.whyGone())
		case <-s.ended:
		}
	}()
	return nil
}

// learn adds to the values that are masked. The caller holds the lock.
func (s *session) learn(secrets []string) {
	known := len(s.secrets)
	for _, secret := range secrets {
		if !slices.Contains(s.secrets, secret) {
			s.secrets = append(s.secrets, secret)
		}
	}
	s.masker = s.masker.With(s.secrets[known:]...)
}

// refilter ends the output so far, and masks what follows with all that is known by now. The caller holds the lock.
func (s *session) refilter() {
	if s.filter.masked != nil {
		s.filter.close()
	}
	if s.redacts {
		s.filter = filter{masked: s.masker.Writer(io.MultiWriter(&s.unread, &s.transcript))}
	} else {
		s.filter = filter{masked: s.masker.Writer(&s.transcript), unmasked: &s.unread}
	}
}

// write takes output, also that of background jobs, which waits for the next result.
func (s *session) write(text []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastOutput = time.Now()
	_, _ = s.filter.Write(text)
}

// describe returns the session's Info, and whether it is open.
func (s *session) describe() (Info, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	info := s.info
	info.WorkingDir = brief(info.WorkingDir, s.masker)
	if s.command.running() {
		info.Running = brief(s.command.text, s.masker)
	}
	return info, s.reason == ""
}

// idleSince returns when the session was last of use. A command at work keeps it so; one at a silent terminal does not.
func (s *session) idleSince(now time.Time) time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch c := s.command; {
	case c.running() && !c.tty:
		return now
	case c.running() && s.lastOutput.After(s.info.LastUsedAt):
		return s.lastOutput
	}
	return s.info.LastUsedAt
}
