package engine

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"
)

var errSilent = errors.New("the host went silent")

// watchdog tells a slow call from a silent host. A 60 s stop must not time out, so no
// call has a deadline for that: when calls wait and nothing is heard, the host is pinged,
// and only if that too goes unanswered do they fail.
type watchdog struct {
	patience time.Duration
	probe    func(context.Context) error
	silent   func()

	// reads counts every read from the host.
	reads atomic.Uint64

	mu      sync.Mutex
	waiting map[*context.CancelCauseFunc]struct{}
	running bool
}

func (w *watchdog) heard() { w.reads.Add(1) }

// watch calls cancel if the host goes silent before stop is called.
func (w *watchdog) watch(cancel context.CancelCauseFunc) (stop func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.waiting == nil {
		w.waiting = map[*context.CancelCauseFunc]struct{}{}
	}
	w.waiting[&cancel] = struct{}{}
	if !w.running {
		w.running = true
		go w.run()
	}
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.waiting, &cancel)
	}
}

// run needs at most two rounds and a probe to find silence, which add up to the patience.
func (w *watchdog) run() {
	round := w.patience / 8
	for {
		before := w.reads.Load()
		time.Sleep(round)
		if !w.needed() {
			return
		}
		if w.reads.Load() != before {
			continue
		}
		ctx, cancel := context.WithTimeout(context.Background(), w.patience-2*round)
		// A probe that is refused proves little: an engine that is shutting down still finishes its calls.
		unanswered := w.probe(ctx) != nil && ctx.Err() != nil
		cancel()
		if unanswered && w.reads.Load() == before {
			w.fail()
		}
	}
}

func (w *watchdog) needed() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.running = len(w.waiting) > 0
	return w.running
}

func (w *watchdog) fail() {
	// Holding the lock keeps the failed calls from returning before the hold has begun.
	w.mu.Lock()
	defer w.mu.Unlock()
	for cancel := range w.waiting {
		(*cancel)(errSilent)
	}
	w.silent()
}
