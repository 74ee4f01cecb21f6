package shell

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"mcpops/backend/engine"
	"mcpops/backend/plain"
)

const (
	// maxDepth bounds the waiting shells, of which each exit and each interrupt leaves one.
	maxDepth = 100
	// An interrupted command has this long to end by itself, and as long again once it is killed.
	grace = 2 * time.Second
)

// command is one command of a session. The session's lock guards it.
type command struct {
	text, tag string
	tty       bool
	started   time.Time
	// statusBefore is what the command finds in $?.
	statusBefore int
	// sent is closed once the command is on its way, or never will be.
	sent chan struct{}

	// done is closed when it ends, which sets exitCode, if that is known, and output.
	done     chan struct{}
	exitCode *int
	output   ends
	note     string
	// told is set once a result has said that it ended.
	told bool
	// interrupted is nil unless it was, and is closed when no more signals will be sent.
	interrupted chan struct{}

	// exports is set while the worker lists its variables for a terminal.
	exports  *strings.Builder
	exported chan string
	terminal *engine.Process
	// screen is the end of what the terminal has shown since the last input, which may be a prompt.
	screen []byte
	typing sync.Mutex
}

func (c *command) running() bool { return c != nil && !isClosed(c.done) }

func isClosed(ch <-chan struct{}) bool {
	select {
	case <-ch:
		return true
	default:
		return false
	}
}

// vacant refuses unless the session can take a command. The caller holds the lock.
func (s *session) vacant() error {
	if err := s.endedError(); err != nil {
		return err
	}
	if c := s.command; c.running() || c != nil && c.interrupted != nil && !isClosed(c.interrupted) {
		return fmt.Errorf("session %s has been running %q for %s; session_continue waits for it or interrupts it",
			s.id, brief(c.text, s.masker), time.Since(c.started).Round(time.Second))
	}
	return nil
}

// settle waits out an interrupt that is under way, as after a cancelled call.
func (s *session) settle(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.command != nil && s.command.interrupted != nil {
		interrupted := s.command.interrupted
		s.mu.Unlock()
		select {
		case <-interrupted:
		case <-ctx.Done():
		}
		s.mu.Lock()
	}
	return s.vacant()
}

// begin makes a command the session's own, and returns the one before it.
func (s *session) begin(text string, tty bool, secrets []string, budget int) (c, previous *command, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.vacant(); err != nil {
		return nil, nil, err
	}
	s.commands = s.commands%999_999 + 1
	c = &command{
		text: text, tag: fmt.Sprintf("%s%06d", s.tag, s.commands), tty: tty, started: time.Now(),
		sent: make(chan struct{}), done: make(chan struct{}),
	}
	if s.command != nil && s.command.exitCode != nil {
		c.statusBefore = *s.command.exitCode
	}
	if s.lossUntold {
		c.note, s.lossUntold = lossNote, false
	}
	s.learn(secrets)
	s.refilter()
	s.transcript.line("$ " + s.masker.Text(plain.Text(strings.ReplaceAll(text, "\r", `\r`))))
	previous, s.command, s.unread.limit, s.info.LastUsedAt = s.command, c, budget, usedNow()
	return c, previous, nil
}

// launch starts a command, in a new shell if the last was lost.
func (s *session) launch(ctx context.Context, e *engine.Engine, c *command) (err error) {
	defer close(c.sent)
	s.mu.Lock()
	w, dir := s.worker, s.info.WorkingDir
	// Reading .env again costs more than a quick command does, so a burst of them shares one reading.
	reread := time.Since(s.envRead) > time.Second || strings.Contains(c.text, "env") || strings.Contains(c.text, "key")
	if reread {
		s.envRead = time.Now()
	}
	s.mu.Unlock()
	if w == nil {
		w, err = s.replaceWorker(ctx, e, dir)
	}
	if err == nil && c.tty {
		err = s.openTerminal(ctx, e, w, c)
	} else if err == nil {
		w.send(c, c.text, reread)
	}
	if err != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.finish(c, nil)
		c.told, s.lossUntold = true, c.note == lossNote
	}
	return err
}

func (s *session) replaceWorker(ctx context.Context, e *engine.Engine, dir string) (*worker, error) {
	if _, err := s.dog.order("sweep"); err != nil {
		return nil, err
	}
	w, err := s.startWorker(ctx, e, dir)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.endedError(); err != nil {
		w.process.Close()
		return nil, err
	}
	s.worker = w
	return w, nil
}

// finish records the end of a command. The caller holds the lock.
func (s *session) finish(c *command, exitCode *int) {
	if !c.running() {
		return
	}
	s.refilter()
	c.exitCode, c.output, c.exports, s.info.LastUsedAt = exitCode, s.unread.take(), nil, usedNow()
	if exitCode != nil && *exitCode != 0 {
		s.transcript.line(fmt.Sprintf("[exit %d]", *exitCode))
	}
	close(c.done)
}

// interrupt starts to stop a command, unless that has ended. The note is for its result.
func (s *session) interrupt(c *command, note string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c.running() && c.interrupted == nil && s.reason == "" {
		c.interrupted, c.note = make(chan struct{}), strings.TrimSpace(c.note+" "+note)
		go s.stop(c)
	}
}

// stop asks a command's processes to end, then kills them, and at last gives up the shell.
func (s *session) stop(c *command) {
	defer close(c.interrupted)
	<-c.sent
	began, kills := time.Now(), 0
	for kills < 3 || time.Since(began) < 2*grace {
		signal, shell := "TERM", 0
		if time.Since(began) > grace {
			signal, kills = "KILL", kills+1
		}
		s.mu.Lock()
		running := c.running()
		if running && !c.tty && s.worker != nil {
			shell = s.worker.pid
		}
		s.mu.Unlock()
		left, err := s.dog.order(signal, c.tag, shell)
		if err != nil {
			// The order may yet arrive, and must not meet another command.
			s.end("it did not answer an interrupt")
			return
		}
		if !running && left == 0 {
			return
		}
		done := c.done
		if !running {
			done = nil
		}
		select {
		case <-done:
		case <-time.After(200 * time.Millisecond):
		}
	}
	s.mu.Lock()
	stuck := c.running()
	if stuck {
		s.loseWorker(c)
	}
	s.mu.Unlock()
	if stuck {
		_, _ = s.dog.order("sweep") // It is tried again before the next command.
		s.mu.Lock()
		defer s.mu.Unlock()
		s.finish(c, new(137))
	}
}

func now() time.Time { return time.Now().UTC().Truncate(time.Second) }

// usedNow is finer than a second: to a watcher, a session must not look the same after a brief command as before it.
func usedNow() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }
