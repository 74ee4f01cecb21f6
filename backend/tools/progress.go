package tools

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// heartbeat is how often a long call shows that it is alive, for clients that restart their timeout on progress.
const heartbeat = time.Second

// progress sends a call's progress notifications.
type progress struct {
	send func(count float64, message string)

	mu      sync.Mutex
	count   float64
	message string
	timer   *time.Timer
	ended   bool
}

// startProgress returns nil if the client did not ask for progress.
func startProgress(ctx context.Context, call *mcp.CallToolRequest) *progress {
	token := call.Params.GetProgressToken()
	if token == nil {
		return nil
	}
	p := &progress{send: func(count float64, message string) {
		// A client that has gone is noticed where its input ends.
		_ = call.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: count, Message: message})
	}}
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
		p.send(p.count, message)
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
