package engine

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/docker/docker/client"
)

// Pool holds one engine for each endpoint. Its zero value is ready for use.
type Pool struct {
	mu      sync.Mutex
	engines map[Endpoint]*Engine
}

// Get returns the engine at an endpoint. Nothing is dialled until it is used.
func (p *Pool) Get(e Endpoint) (*Engine, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if known, ok := p.engines[e]; ok {
		return known, nil
	}
	l, err := newLink(e)
	if err != nil {
		return nil, err
	}
	if p.engines == nil {
		p.engines = map[Endpoint]*Engine{}
	}
	p.engines[e] = &Engine{&Reader{link: l}}
	return p.engines[e], nil
}

// Close ends every connection at once.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, e := range p.engines {
		e.link.close()
	}
}

// Reader is the part of an engine that changes nothing.
type Reader struct {
	link    *link
	samples samples
	// imageNames are by container id. They never change, so a warm list stays one request.
	imageNames memo
	// lastIDs are by container name. They are only a guess, since a name can pass to another container.
	lastIDs memo
}

// Engine can also change things. Operations get one only from the policy gate.
type Engine struct{ *Reader }

// Reach connects to a host that is one of many in a call, and must not hold up the
// others: it waits no longer than the default timeout, and hardly at all for a host that
// was silent the last time. The attempt goes on, for the next call.
func (r *Reader) Reach(ctx context.Context) error {
	limit, late := DefaultTimeout*19/20, error(&LinkError{text: "still connecting; ask this host alone to wait for it"})
	if r.link.wasSilent() {
		limit, late = time.Second, r.link.silence()
	}
	ctx, cancel := context.WithTimeoutCause(ctx, limit, late)
	defer cancel()
	_, err := r.link.client(ctx)
	return err
}

// read runs a request that changes nothing, once more if the link was cut under it.
func read[T any](ctx context.Context, r *Reader, request func(*client.Client) (T, error)) (result T, err error) {
	for range 2 {
		var api *client.Client
		if api, err = r.link.client(ctx); err != nil {
			break
		}
		result, err = request(api)
		if !wasCut(err) {
			break
		}
		// The other kept connections probably went the same way.
		r.link.calls.CloseIdleConnections()
	}
	return result, translate(err)
}

// write runs a request exactly once.
func (e *Engine) write(ctx context.Context, request func(*client.Client) error) error {
	api, err := e.link.client(ctx)
	if err != nil {
		return err
	}
	err = translate(request(api))
	if err != nil && ctx.Err() != nil {
		err = &LinkError{text: "the call was cancelled", cut: true}
	}
	if wasCut(err) {
		return fmt.Errorf("%w. The request was not repeated and may have taken effect: check before trying again", err)
	}
	return err
}

func wasCut(err error) bool {
	link, ok := errors.AsType[*LinkError](err)
	return ok && link.cut
}
