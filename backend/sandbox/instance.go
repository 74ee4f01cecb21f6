package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"sync"
	"time"

	"mcpops/backend/engine"
	"mcpops/backend/plain"
	"mcpops/backend/redact"
)

const (
	// grace is how long a server has to end by itself when it is closed.
	grace = 500 * time.Millisecond
	// notFound is the exit code of an init or a shell that cannot find its command.
	notFound = 127
)

// Instance is one connection's hold on a running server.
type Instance struct {
	// Stdin and Stdout are a stdio server's. Stdout must be read, and ends only once Err is set.
	Stdin  io.Writer
	Stdout io.ReadCloser

	runtime *Runtime
	at      place
	spec    Spec
	image   Image
	masker  *redact.Masker
	id      string
	// own is nil for a container that keeps running.
	own *attached
	// sidecar runs the relays of an image that cannot.
	sidecar *attached
	recent  tail

	// life ends when the instance is closed.
	life   context.Context
	cancel context.CancelFunc
	close  func() error
	done   chan struct{}
	err    error
}

func newInstance(r *Runtime, at place, spec Spec, image Image) *Instance {
	i := &Instance{image: image, runtime: r, at: at, spec: spec, masker: spec.masker(), done: make(chan struct{})}
	i.life, i.cancel = context.WithCancel(context.Background())
	i.close = sync.OnceValue(i.remove)
	return i
}

// Secrets returns the spec's, and the password of any proxy that the container was told of.
func (i *Instance) Secrets() []string { return i.spec.Secrets }

// Shared reports whether the container keeps running, for other connections too.
func (i *Instance) Shared() bool { return i.own == nil }

// Watch returns a context that also ends if the host goes silent, which an open stream does not notice.
func (i *Instance) Watch(ctx context.Context) (_ context.Context, stop func()) {
	return i.at.Watch(ctx)
}

// Done is closed when the server has ended, or the link to it.
func (i *Instance) Done() <-chan struct{} { return i.done }

// Err is nil until Done. It then gives the exit code and the last lines of stderr, masked.
func (i *Instance) Err() error {
	select {
	case <-i.done:
		return i.err
	default:
		return nil
	}
}

// Log adds a line to the server's log.
func (i *Instance) Log(line string) {
	w := i.logWriter()
	_, _ = io.WriteString(w, line[:min(len(line), maxLog/4)]+"\n")
	_ = w.Close()
}

func (i *Instance) logWriter() *redact.Stream {
	return i.masker.Writer(io.MultiWriter(&i.recent, logFile(i.runtime.owner.logFile(i.spec.Name))))
}

// Close removes the container, unless it keeps running. It may be called more than once.
func (i *Instance) Close() error { return i.close() }

func (i *Instance) remove() error {
	i.cancel()
	if i.own == nil {
		return nil
	}
	if i.Stdout != nil {
		_, _ = i.Stdout.Close(), i.own.CloseWrite()
	}
	select {
	case <-i.done:
	case <-time.After(grace):
	}
	defer i.own.Close()
	return i.runtime.release(i.at.Engine, i.own.name)
}

// finish records why the server ended, given the error of the wait for that.
func (i *Instance) finish(err error) {
	defer close(i.done)
	if i.life.Err() != nil || i.own != nil && !i.runtime.holds(i.own.name) {
		i.err = errClosed
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), cleanupLimit)
	defer cancel()
	var exit engine.Exit
	if err == nil || engine.IsNotFound(err) {
		exit, err = i.at.Exit(ctx, i.id)
	}
	if err != nil {
		i.err = fmt.Errorf("lost the server on %s: %w", i.at.host.Name, err)
		return
	}
	if exit.Stopped {
		i.err = errors.New("the server was stopped")
		return
	}
	if i.own == nil {
		w := i.masker.Writer(&i.recent)
		_, _ = i.at.CopyLog(ctx, i.id, quotedLines, false, w), w.Close()
	} else {
		_ = os.WriteFile(i.runtime.owner.exitFile(i.spec.Name), []byte(strconv.Itoa(exit.Code)), 0o600)
	}
	i.err = errors.New(i.explain(exit) + i.recent.quote())
}

// explain gives an exit code, and the likely cure.
func (i *Instance) explain(exit engine.Exit) string {
	text := fmt.Sprintf("the server exited with code %d", exit.Code)
	switch {
	case exit.OutOfMemory:
		text += fmt.Sprintf(", out of memory at its limit of %s; raise that with --memory", plain.Line(i.spec.Memory))
	case exit.Code == notFound && i.image.Package == "":
		text += fmt.Sprintf("; if %s lacks the program, choose another --image", plain.Line(i.spec.Image))
	case exit.Code != 0 && i.image.prefersNode > 0:
		text += "; some of its packages ask for a newer Node: " + nodeAdvice(i.image.prefersNode)
	}
	return text
}

// output drops what the server writes once nobody reads, so that its end is still seen.
type output struct{ *io.PipeWriter }

func (out output) Write(p []byte) (int, error) {
	_, _ = out.PipeWriter.Write(p)
	return len(p), nil
}
