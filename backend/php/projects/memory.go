package projects

import (
	"context"
	"errors"
	"sync"
	"time"

	"mcpops/backend/engine"
	"mcpops/backend/gate"
	"mcpops/backend/php"
)

// A container's settings never change, but a master can start late or end. So an answer holds
// for a tenth of the time that the container had been up, and no longer than maxAge.
const (
	maxAge     = 10 * time.Minute
	maxEntries = 10_000
)

type entry struct {
	app     php.App
	secrets []string
	until   time.Time
}

// memory makes a repeated list one request. It serves only the list: the gate always looks afresh.
var memory struct {
	sync.Mutex
	entries map[string]entry
}

func recognise(ctx context.Context, t *gate.Target, listed engine.Summary) (php.App, error) {
	key := t.Host.Endpoint.URL + " " + listed.ID + " " + listed.Name
	memory.Lock()
	known := memory.entries[key]
	memory.Unlock()
	if time.Now().Before(known.until) {
		t.Conceal(known.secrets...)
		return known.app, nil
	}

	c, err := t.Container(ctx, listed.ID)
	if _, gone := errors.AsType[*gate.NotFoundError](err); gone {
		return php.App{}, nil
	} else if err != nil {
		return php.App{}, err
	}
	app, err := php.Recognise(ctx, t.Reader, c)
	if err != nil {
		// Any other error is the engine's for this one container, which has most likely just stopped.
		if _, cut := errors.AsType[*engine.LinkError](err); cut {
			return app, err
		}
		return app, ctx.Err()
	}
	known = entry{app: app, until: time.Now().Add(min(time.Since(c.State.StartedAt)/10, maxAge))}
	if app.Kind != "" {
		known.secrets = c.Secrets()
	}

	memory.Lock()
	defer memory.Unlock()
	if memory.entries == nil || len(memory.entries) >= maxEntries {
		memory.entries = map[string]entry{}
	}
	memory.entries[key] = known
	return app, nil
}
