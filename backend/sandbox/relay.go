package sandbox

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"time"

	"mcpops/backend/config"
	"mcpops/backend/engine"
	"mcpops/backend/policy"
)

const (
	// answerLimit is how long an HTTP server may take to start.
	answerLimit = 2 * time.Minute
	// probeTries keeps one relay knocking for two seconds, which costs less than starting many.
	probeTries = 40
	// relayLabel marks a sidecar.
	relayLabel = "mcpops.relay"
)

// DialContext connects to an HTTP server's port, whatever the address. Use the URL http://localhost:PORT/PATH.
// The connection is a process in the container, so no port is published.
func (i *Instance) DialContext(ctx context.Context, _, _ string) (net.Conn, error) {
	conn, _, err := i.dial(ctx, 1)
	return conn, err
}

func (i *Instance) dial(ctx context.Context, tries int) (net.Conn, *engine.Process, error) {
	if err := cmp.Or(i.Err(), i.life.Err()); err != nil {
		return nil, nil, err
	}
	id := i.id
	if i.sidecar != nil {
		id = i.sidecar.id
	}
	relay, err := i.at.Exec(ctx, id, engine.ExecSpec{
		Command: []string{"sh", "-c", relayScript, "relay", strconv.Itoa(i.spec.Port), strconv.Itoa(tries), nodeRelayScript}, Stdin: true,
	})
	if err != nil {
		return nil, nil, err
	}
	near, far := net.Pipe()
	forget := context.AfterFunc(i.life, func() { _ = far.Close() })
	go func() {
		_ = relay.Copy(far, io.Discard)
		_ = far.Close()
	}()
	go func() {
		_, _ = io.Copy(relay, far)
		_ = relay.Close()
		forget()
	}()
	return near, relay, nil
}

// awaitAnswer returns once the server speaks HTTP. An open port proves nothing.
func (i *Instance) awaitAnswer(caller context.Context, progress func(string)) error {
	ctx, cancel := context.WithTimeout(caller, answerLimit)
	defer cancel()
	for {
		answered, canRelay := i.probe(ctx)
		if answered {
			return nil
		}
		select {
		case <-i.done:
			return i.err
		case <-ctx.Done():
			if errors.Is(caller.Err(), context.Canceled) {
				return context.Cause(caller)
			}
			return fmt.Errorf("the server did not answer HTTP on port %d in time; check --port and --transport%s", i.spec.Port, i.recent.quote())
		case <-time.After(100 * time.Millisecond):
		}
		if !canRelay && i.sidecar == nil {
			if err := i.startSidecar(ctx, progress); err != nil {
				return cmp.Or(i.Err(), fmt.Errorf("the image has no shell with bash, node or nc to reach its port by, and a container that has could not be started: %w", err))
			}
		}
	}
}

func (i *Instance) probe(ctx context.Context) (answered, canRelay bool) {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	conn, relay, err := i.dial(ctx, probeTries)
	if err != nil {
		return false, true
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	// Unlike a GET, this opens no session.
	_, _ = fmt.Fprintf(conn, "OPTIONS / HTTP/1.1\r\nHost: localhost:%d\r\nConnection: close\r\n\r\n", i.spec.Port)
	if status, _ := bufio.NewReader(conn).Peek(len("HTTP/")); strings.HasPrefix(string(status), "HTTP/") {
		return true, true
	}
	code, _ := relay.ExitCode(ctx)
	if code != 126 && code != 127 {
		return false, true
	}
	// An exec also fails in that way in a container that is ending.
	c, err := i.at.Inspect(ctx, i.id)
	return false, err != nil || !c.State.Live()
}

// startSidecar starts a container in the server's network namespace. It lasts until its input ends.
func (i *Instance) startSidecar(ctx context.Context, progress func(string)) error {
	r := i.runtime
	image, err := r.puller(i.at, progress).Ensure(ctx, config.DefaultImage)
	if err != nil {
		return err
	}
	c := engine.Confined{
		Image: image.ID, User: packageUser, Entrypoint: []string{"cat"}, Stdin: true, Network: "container:" + i.id,
		Limits: engine.Limits{Memory: 512 << 20, PIDs: config.DefaultPIDs},
		Labels: map[string]string{policy.HostedLabel: i.spec.Name, relayLabel: "true", configLabel: r.owner.config},
	}
	r.owner.brand(&c, i.spec.Name+"-relay")
	sidecar, err := r.launch(ctx, i.at, c, nil)
	if err != nil {
		return err
	}
	i.sidecar = &sidecar
	context.AfterFunc(i.life, func() { _, _ = sidecar.Close(), r.release(i.at.Engine, sidecar.name) })
	return nil
}
