package shell

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync"
	"time"

	"mcpops/backend/engine"
)

const (
	// startPatience is for a process that starts but is not the shell that it was taken for.
	startPatience = 20 * time.Second
	// orderPatience is for an answer from the watchdog, whose slowest order takes about a second.
	orderPatience = 10 * time.Second
)

var errNoAnswer = errors.New("the container does not answer")

// watchdog is the process that signals a session's others, and ends them if we vanish.
type watchdog struct {
	process *engine.Process
	engine  *engine.Engine
	place   *place
	tag     string
	// pid is its own in the container.
	pid     int
	answers chan string
	// gone is closed when its output ends.
	gone chan struct{}
	mu   sync.Mutex
	// owed counts the answers that have not been read.
	owed int
}

func startWatchdog(ctx context.Context, e *engine.Engine, p *place, tag string) (*watchdog, error) {
	spec := scripted(engine.ExecSpec{User: p.user, WorkingDir: "/", Stdin: true}, "sh", "mcpops-watchdog", watchdogScript, tag)
	process, err := e.Exec(ctx, p.pass.Container.ID, spec)
	if err != nil {
		return nil, err
	}
	w := &watchdog{process: process, engine: e, place: p, tag: tag, answers: make(chan string, 64), gone: make(chan struct{})}
	reader, writer := io.Pipe()
	go func() { writer.CloseWithError(process.Copy(writer, writer)) }()
	go func() {
		defer close(w.gone)
		defer close(w.answers)
		defer reader.Close()
		for lines := bufio.NewScanner(reader); lines.Scan() && len(w.answers) < cap(w.answers); {
			w.answers <- lines.Text()
		}
	}()
	if w.pid, err = w.answer(ctx); err != nil {
		process.Close()
		return nil, fmt.Errorf("cannot run sh in %s as %s: %w", p.pass.Container.Name, p.userName(), err)
	}
	return w, nil
}

// order returns the watchdog's count of the processes that an order concerned.
func (w *watchdog) order(words ...any) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if _, err := fmt.Fprintln(w.process, words...); err != nil {
		return 0, err
	}
	return w.answer(context.Background())
}

// answer returns the answer to the latest order, skipping those to orders that were given up.
func (w *watchdog) answer(ctx context.Context) (int, error) {
	timeout := time.NewTimer(orderPatience)
	defer timeout.Stop()
	for w.owed++; ; {
		select {
		case line, open := <-w.answers:
			count, err := strconv.Atoi(line)
			if !open || err != nil {
				return 0, errors.New(startFailure(line))
			}
			if w.owed--; w.owed == 0 {
				return count, nil
			}
		case <-timeout.C:
			return 0, errNoAnswer
		case <-ctx.Done():
			return 0, context.Cause(ctx)
		}
	}
}

// finish ends the watchdog and all that it watches. It reports whether they are known to be gone.
func (w *watchdog) finish() bool {
	defer w.process.Close()
	left, err := w.order("finish")
	return err == nil && left == 0
}

// finishAfresh has a new watchdog do the work of one that was killed or cut off. A host that is away
// may not learn for hours that the old one's connection has ended, so there it is done once the host is back.
func (w *watchdog) finishAfresh(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), orderPatience)
	defer cancel()
	dog, err := startWatchdog(ctx, w.engine, w.place, w.tag)
	if _, away := errors.AsType[*engine.LinkError](err); away {
		w.engine.WhenBack(func() { w.finishAfresh(ctx) })
	}
	return err == nil && dog.finish()
}

// leave ends the watchdog alone. It reports whether that was still there to hear it.
func (w *watchdog) leave() bool {
	defer w.process.Close()
	_, err := w.order("leave")
	return err == nil
}
