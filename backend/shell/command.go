package shell

import (
	"context"
	"fmt"
	"strings"
	"time"

	"mcpops/backend/engine"
	"mcpops/backend/plain"
)

// maxDepth bounds the waiting shells, of which each exit and each interrupt leaves one.
const maxDepth = 100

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
	// keys is input on its way to the terminal.
	keys chan string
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
	if s.worker != nil && s.worker.busy {
		return fmt.Errorf("the shell of session %s does not answer; its container may be paused. Try again, or close_session", s.id)
	}
	return nil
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

// launch starts a command, in a new shell if the last was lost. If it cannot, the previous command is the latest again.
func (s *session) launch(ctx context.Context, e *engine.Engine, c, previous *command) (err error) {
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
		s.send(w, c, c.text, reread)
	}
	if err != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.finish(c, nil)
		if s.command == c {
			s.command, s.unread, s.lossUntold = previous, c.output.take(), c.note == lossNote
		}
	}
	return err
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

func now() time.Time { return time.Now().UTC().Truncate(time.Second) }

// usedNow is finer than a second: to a watcher, a session must not look the same after a brief command as before it.
func usedNow() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }
