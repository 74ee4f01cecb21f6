package shell

import (
	"context"
	"strings"
	"time"
)

// An interrupted command has this long to end by itself, and as long again once it is killed.
const grace = 2 * time.Second

// awaitInterrupt waits out an interrupt that is under way, as after a cancelled call. It then refuses unless the session can take a command.
func (s *session) awaitInterrupt(ctx context.Context) error {
	var interrupted chan struct{}
	s.mu.Lock()
	if s.command != nil {
		interrupted = s.command.interrupted
	}
	s.mu.Unlock()
	if interrupted != nil {
		select {
		case <-interrupted:
		case <-ctx.Done():
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.vacant()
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
