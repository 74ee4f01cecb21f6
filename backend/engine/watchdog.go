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
	patience           time.Duration
	probe, probeAfresh func(context.Context) error
	// stranded is called in place of silent if the host answers, but only on a new connection.
	silent, stranded func()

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
		if verdict := w.examine(w.patience - 2*round); verdict != nil && w.reads.Load() == before {
			verdict()
		}
	}
}

// examine pings the host, and returns what to do about a lost ping.
func (w *watchdog) examine(limit time.Duration) (verdict func()) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	// A probe that is refused proves little: an engine that is shutting down still finishes its calls.
	ended := make(chan struct{})
	go func() {
		_ = w.probe(ctx)
		close(ended)
	}()
	var reachable atomic.Bool
	defer time.AfterFunc(limit/3, func() { reachable.Store(w.probeAfresh(ctx) == nil) }).Stop()
	for {
		select {
		case <-ended:
			return nil
		case <-time.After(limit):
		}
		switch {
		case verdict != nil:
			return verdict
		case !reachable.Load():
			return w.fail
		}
		// After a few lost seconds, TCP takes as long again to resend. Shells must outlast that.
		verdict = w.stranded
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
