package shell

import (
	"context"
	"errors"
	"fmt"
	"time"

	"mcpops/backend/engine"
)

const wasCut = "the connection to the host was cut"

// checkAfterSilence ends a session whose streams did not come back with its host, or a command would seem to run for ever.
func (s *session) checkAfterSilence(ctx context.Context) error {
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

// whyGone says why the session's processes have gone.
func (s *session) whyGone() string {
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
	s.clean = s.dog.finish() || s.dog.finishAfresh(context.Background())
}

// endedError is the answer to any use of a session that has ended. The caller holds the lock.
func (s *session) endedError() error {
	if s.reason == "" {
		return nil
	}
	var unfinished string
	if s.command != nil && !s.command.told {
		unfinished = ", and its last command may not have finished"
	}
	return fmt.Errorf("session %s has ended: %s%s. create_terminal_session opens another", s.id, s.reason, unfinished)
}
