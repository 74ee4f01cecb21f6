package wait

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"time"

	"mcpops/backend/engine"
	"mcpops/backend/logs"
)

// drainPatience is how long a followed log gets to end after its container has.
const drainPatience = 50 * time.Millisecond

// search looks for the pattern in the log of one run. Its results may be read once done is closed.
type search struct {
	done   chan struct{}
	cancel context.CancelFunc
	// seen is set once its end has been dealt with.
	seen bool

	match   string
	reached time.Time
	err     error
}

func (w *waiter) follow(ctx context.Context) *search {
	ctx, cancel := context.WithCancel(ctx)
	s := &search{done: make(chan struct{}), cancel: cancel, reached: w.c.State.LogStart(w.runs.Ends())}
	c := w.c
	go func() {
		defer close(s.done)
		defer cancel()
		s.err = w.target.Reader.FollowLogs(ctx, c.ID, s.reached, func(body io.Reader) (time.Time, error) {
			err := s.scan(logs.NewScanner(body, c.TTY, w.target.Masker()), w.pattern)
			return s.reached, err
		})
	}()
	return s
}

func (s *search) scan(lines *logs.Scanner, pattern *logs.Pattern) error {
	for lines.Scan() {
		line := lines.Line()
		s.reached = line.Time
		text, found := line.Text, pattern.Match(line.Text)
		for state := range bytes.Lines(line.Overwritten) {
			if state = bytes.TrimSuffix(state, []byte("\n")); !found && pattern.Match(state) {
				text, found = state, true
			}
		}
		if found {
			s.match = line.Time.Format(time.TimeOnly) + " " + brief(string(text))
			return nil
		}
	}
	return lines.Err()
}

// ended is nil, and so never ready, when there is nothing to wait for.
func (s *search) ended() <-chan struct{} {
	if s == nil || s.seen {
		return nil
	}
	return s.done
}

func (s *search) stop() {
	if s != nil {
		s.cancel()
		<-s.done
	}
}

// searched deals with the end of a search. Without a match, the container's die event is to follow.
func (w *waiter) searched(ctx context.Context) (string, error) {
	s := w.search
	s.seen = true
	if s.match == "" && s.err == nil {
		return "", nil
	}
	if err := w.look(ctx); err != nil {
		return "", err
	}
	if s.match != "" {
		return w.matched(s.match), nil
	}
	if w.removed || !w.c.State.Live() {
		return "", nil
	}
	return "", fmt.Errorf("the log of %s cannot be followed: %w", w.c.Name, s.err)
}

// lastWords searches what is left of a run that has ended, since its last lines and its die event race.
func (w *waiter) lastWords(ctx context.Context, run *engine.Container) (match string, err error) {
	s := w.search
	if s == nil {
		s = &search{reached: run.State.LogStart(w.runs.Ends())}
	} else {
		select {
		case <-s.done:
		case <-time.After(drainPatience):
			s.stop()
		}
	}
	if s.match != "" {
		return s.match, nil
	}
	body, err := w.target.Reader.Logs(ctx, run.ID, engine.LogOptions{Tail: -1, Since: s.reached})
	if err != nil {
		return "", err
	}
	defer body.Close()
	err = s.scan(logs.NewScanner(body, run.TTY, w.target.Masker()), w.pattern)
	return s.match, err
}
