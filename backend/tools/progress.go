package tools

import (
	"context"
	"fmt"
	"sync"
	"time"

	"mcpops/backend/hosted"
)

// heartbeat is how often a long call shows that it is alive, for clients that restart their timeout on progress.
const heartbeat = time.Second

// progress sends the progress notifications of one of our own tools.
type progress struct {
	send func(hosted.Progress)

	mu      sync.Mutex
	count   float64
	message string
	timer   *time.Timer
	ended   bool
}

func startProgress(send func(hosted.Progress)) *progress {
	p := &progress{send: send}
	started := time.Now()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.timer = time.AfterFunc(heartbeat, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.notify(fmt.Sprintf("%s (%.0fs)", p.message, time.Since(started).Seconds()))
	})
	p.message = "working"
	return p
}

func (p *progress) report(message string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.message = message
	p.notify(message)
}

func (p *progress) notify(message string) {
	if !p.ended {
		p.count++
		p.send(hosted.Progress{Progress: p.count, Message: message})
		p.timer.Reset(heartbeat)
	}
}

// end must come before the result, after which the token means nothing.
func (p *progress) end() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.ended = true
	p.timer.Stop()
}

// relayedProgress passes a hosted call's progress to whichever request is waiting for it.
type relayedProgress struct {
	mu   sync.Mutex
	send func(hosted.Progress)
	last float64
	sent bool
}

// follow sends progress to a request that asked for it, until stop, which must come before its result.
func (p *relayedProgress) follow(ctx context.Context, v *visit) (stop func()) {
	set := func(send func(hosted.Progress)) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.send = send
	}
	set(v.notifier(ctx))
	return func() { set(nil) }
}

// sink returns nil if the client did not ask for progress.
func (p *relayedProgress) sink() func(hosted.Progress) {
	if p.send == nil {
		return nil
	}
	return func(now hosted.Progress) {
		p.mu.Lock()
		defer p.mu.Unlock()
		// Progress must rise, also while the server starts and has no figure to give.
		if p.sent && now.Progress <= p.last {
			now.Progress = p.last + 1.0/1024
		}
		if p.last, p.sent = now.Progress, true; p.send != nil {
			p.send(now)
		}
	}
}
