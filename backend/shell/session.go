package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"mcpops/backend/engine"
	"mcpops/backend/php"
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
			s.end(s.diagnose())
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

func (s *session) reported(w *worker, r report) {
	s.mu.Lock()
	defer s.mu.Unlock()
	w.pid, w.depth = r.pid, r.depth
	if r.dir != "" {
		s.info.WorkingDir = r.dir
	}
	if r.envFiles != "" {
		s.learn(php.EnvFileSecrets([]byte(r.envFiles)))
	}
	switch c := s.command; {
	case c == nil || c.tag != r.tag || w != s.worker:
	case c.exports != nil:
		c.exported <- c.exports.String()
		c.exports = nil
	case !c.tty:
		if r.depth >= maxDepth {
			s.loseWorker(c)
		}
		s.finish(c, &r.status)
	}
}

// workerEnded tells a shell that died, which can be replaced, from the end of the session.
func (s *session) workerEnded(w *worker) {
	s.mu.Lock()
	expected := s.worker != w || s.reason != ""
	s.mu.Unlock()
	if expected {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), orderPatience)
	defer cancel()
	code, err := w.process.ExitCode(ctx)
	if _, dogErr := s.dog.order("ping"); err != nil || dogErr != nil {
		s.end(s.diagnose())
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.worker != w {
		return
	}
	if c := s.command; c.running() && (!c.tty || c.exports != nil) {
		s.loseWorker(c)
		s.finish(c, &code)
	} else {
		s.loseWorker(nil)
	}
}

const lossNote = "The shell had to be replaced: variables, functions and background jobs are lost. The folder is kept."

// loseWorker gives up the shell, and says so in the result of c, or else of the next command. The caller holds the lock.
func (s *session) loseWorker(c *command) {
	if s.worker != nil {
		go s.worker.process.Close()
	}
	s.worker, s.lossUntold = nil, c == nil
	if c != nil {
		c.note = lossNote
	}
}

const wasCut = "the connection to the host was cut"

// outlived ends a session whose streams did not come back with its host, or a command would seem to run for ever.
func (s *session) outlived(ctx context.Context) error {
	silences := s.engine.Silences()
	if s.silences.Load() == silences {
		return nil
	}
	now, err := s.engine.Inspect(ctx, s.place.pass.Container.ID)
	if err != nil || now.State.Status == "paused" {
		return err
	}
	if _, err := s.dog.order("ping"); errors.Is(err, errNoAnswer) {
		s.end(wasCut)
	}
	s.silences.Store(silences)
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.endedError()
}

// diagnose says why the session's processes have gone.
func (s *session) diagnose() string {
	ctx, cancel := context.WithTimeout(context.Background(), orderPatience)
	defer cancel()
	was := s.place.pass.Container
	// The engine records that a container has stopped a moment after its processes die.
	for range 5 {
		now, err := s.engine.Inspect(ctx, was.ID)
		switch {
		case engine.IsNotFound(err):
			return "the container " + was.Name + " was removed"
		case err != nil:
			return wasCut
		case !now.State.StartedAt.Equal(was.State.StartedAt):
			return "the container " + was.Name + " was restarted"
		case now.State.Status != "running" && now.State.Status != "paused":
			return "the container " + was.Name + " stopped"
		}
		time.Sleep(100 * time.Millisecond)
	}
	if code, err := s.dog.process.ExitCode(ctx); err == nil && code != 0 {
		return "its processes in " + was.Name + " were killed"
	}
	return wasCut
}

// end ends the session, and reports whether it was open. Its processes are gone when swept is closed.
func (s *session) end(reason string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.reason != "" {
		return false
	}
	s.reason = reason
	s.refilter()
	s.transcript.line("[ended: " + reason + "]")
	close(s.ended)
	var streams []*engine.Process
	if s.worker != nil {
		streams = append(streams, s.worker.process)
	}
	if s.command != nil && s.command.terminal != nil {
		streams = append(streams, s.command.terminal)
	}
	go s.sweep(streams)
	return true
}

func (s *session) sweep(streams []*engine.Process) {
	defer close(s.swept)
	for _, stream := range streams {
		defer stream.Close()
		go stream.CloseWrite() //nolint:errcheck // A stream that is cut has no input to end.
	}
	if s.clean = s.dog.finish(); s.clean {
		return
	}
	// A command may have killed the watchdog, and any other can do its work.
	ctx, cancel := context.WithTimeout(context.Background(), orderPatience)
	defer cancel()
	if dog, err := startWatchdog(ctx, s.engine, s.place, s.tag); err == nil {
		s.clean = dog.finish()
	}
}

// endedError is the answer to any use of a session that has ended. The caller holds the lock.
func (s *session) endedError() error {
	if s.reason == "" {
		return nil
	}
	return fmt.Errorf("session %s has ended: %s. create_terminal_session opens another", s.id, s.reason)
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
