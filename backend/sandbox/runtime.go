// Package sandbox runs the containers of hosted MCP servers, and sees that none is left behind.
// It knows nothing of the protocol that they speak.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"mcpops/backend/config"
	"mcpops/backend/engine"
	"mcpops/backend/hosts"
	"mcpops/backend/policy"
	"mcpops/backend/redact"
)

// cleanupLimit bounds the wait for a removal. The watchdog and the sweep see to one that takes longer.
const cleanupLimit = 5 * time.Second

var errClosed = errors.New("the server was closed")

// Spec is a server that has a container.
type Spec struct {
	Name string
	// Server has its defaults filled in.
	config.Server
	// Env is NAME=VALUE, resolved.
	Env []string
	// Secrets are the values that must not reach a log or an error.
	Secrets []string
}

func (s Spec) masker() *redact.Masker {
	return redact.New().With(s.Secrets...).With(redact.Secrets(s.Env, s.Command, nil)...)
}

// Runtime runs one process's containers. It is safe for concurrent use.
type Runtime struct {
	source *hosts.Source
	pool   engine.Pool
	owner  *owner

	mu sync.Mutex
	// held has, by name, the containers that end with this process, from before they are created.
	held   map[string]*engine.Engine
	closed bool
	// launching counts the containers that are on their way.
	launching sync.WaitGroup
}

// New reads and dials nothing.
func New(source *hosts.Source) *Runtime {
	return &Runtime{source: source, owner: newOwner(source), held: map[string]*engine.Engine{}}
}

// Close removes this process's containers, except those that keep running.
func (r *Runtime) Close() {
	r.mu.Lock()
	r.closed = true
	r.mu.Unlock()
	// A container cannot be removed before it exists.
	launched, done := context.WithTimeout(context.Background(), cleanupLimit)
	go func() {
		r.launching.Wait()
		done()
	}()
	<-launched.Done()

	r.mu.Lock()
	held := maps.Clone(r.held)
	r.mu.Unlock()
	var group sync.WaitGroup
	for name, e := range held {
		group.Go(func() { _ = r.release(e, name) })
	}
	group.Wait()
	r.pool.Close()
	r.owner.leave()
}

// place is a host that may be dialled.
type place struct {
	*engine.Engine
	host   *hosts.Host
	config *config.File
}

// place returns the host of that name, or the default one.
func (r *Runtime) place(name string) (place, error) {
	set, err := r.source.Load()
	if err != nil {
		return place{}, err
	}
	host, err := hosts.Find(set.All, cmp.Or(name, set.Default))
	switch {
	case err != nil:
		return place{}, fmt.Errorf("%w; choose the server's host with `docker mcpops server update NAME --host HOST`", err)
	case host.Access < policy.Read:
		return place{}, fmt.Errorf("host %s is off, or left out by --hosts or --context; any other access will do: %s", host.Name, set.Command(host.Name, "--access", "read"))
	case host.Problem != nil:
		return place{}, fmt.Errorf("host %s: %w", host.Name, host.Problem)
	}
	e, err := r.pool.Get(host.Endpoint)
	return place{Engine: e, host: host, config: set.Config}, err
}

// reach is [Runtime.place] for work on several hosts, which one that is silent must not hold up.
func (r *Runtime) reach(ctx context.Context, name string) (place, error) {
	at, err := r.place(name)
	if err != nil {
		return place{}, err
	}
	if err := at.Reach(ctx); err != nil {
		return place{}, fmt.Errorf("host %s: %w", name, err)
	}
	return at, nil
}

func (r *Runtime) proxies(at place) []string {
	if r.source.Proxies == nil {
		return nil
	}
	return r.source.Proxies(at.host.Endpoint.URL)
}

// attached is a running container that ends with this process.
type attached struct {
	*engine.Stream
	id, name string
}

// launch creates a container, lets fill put files in it, attaches to it and starts it. The caller releases it.
func (r *Runtime) launch(ctx context.Context, at place, c engine.Confined, fill func(id string) error) (a attached, err error) {
	r.mu.Lock()
	if r.closed {
		r.mu.Unlock()
		return a, errClosed
	}
	a.name, r.held[c.Name] = c.Name, at.Engine
	r.launching.Add(1)
	defer r.launching.Done()
	r.mu.Unlock()

	// A request that is cancelled may still create the container, after we have looked for it.
	if a.id, err = at.CreateConfined(context.WithoutCancel(ctx), c); err == nil && fill != nil {
		err = fill(a.id)
	}
	if err == nil {
		a.Stream, err = at.Attach(ctx, a.id, c.Stdin)
	}
	if err == nil {
		if err = at.Start(ctx, a.id); err != nil {
			_ = a.Close()
		}
	}
	if err != nil {
		_ = r.release(at.Engine, c.Name)
	}
	return a, err
}

// release removes a container that launch made.
func (r *Runtime) release(e *engine.Engine, name string) error {
	ctx, cancel := context.WithTimeout(context.Background(), cleanupLimit)
	defer cancel()
	err := e.Discard(ctx, name)
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.held, name)
	return err
}

// holds reports whether a container is this process's, and still wanted.
func (r *Runtime) holds(name string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.held[name] != nil && !r.closed
}
