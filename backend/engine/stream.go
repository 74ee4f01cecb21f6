package engine

import (
	"context"
	"errors"
	"io"
	"net"

	"github.com/docker/docker/api/types"
	"github.com/docker/docker/client"
	"github.com/docker/docker/pkg/stdcopy"
)

// Stream is a two-way connection to a process in a container. It lasts until it is
// closed or cut, whatever becomes of the call that opened it.
type Stream struct {
	link     *link
	response types.HijackedResponse
	// raw is set for a terminal, whose output has no frames.
	raw bool
	end context.CancelFunc
}

// hijack opens a stream, exactly once.
func (e *Engine) hijack(ctx context.Context, raw bool, open func(context.Context, *client.Client) (types.HijackedResponse, error)) (*Stream, error) {
	api, err := e.link.client(ctx)
	if err != nil {
		return nil, err
	}
	// The client's handshake ignores cancellation, so dialStream closes the connection when life ends.
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	ctx, stop := e.Watch(ctx)
	defer stop()
	detach := context.AfterFunc(ctx, end)
	response, err := open(life, api)
	if !detach() {
		return nil, context.Cause(ctx)
	}
	if err != nil {
		end()
		return nil, translate(err)
	}
	return &Stream{link: e.link, response: response, raw: raw, end: end}, nil
}

// dialStream is the dialer that the Engine client hijacks with. Streams have a route of their
// own, which is not dropped when the host goes silent: a few lost seconds must not end a
// shell in mid-command. Keepalives end one whose host stays away.
func (l *link) dialStream(life context.Context, _, _ string) (net.Conn, error) {
	c, err := l.open(life, l.streams, true)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(life, func() { _ = c.Close() })
	return c, nil
}

// Watch returns a context that also ends, with a [LinkError] as its cause, if the host goes
// silent. It is for waiting on a stream, which stays open; requests are watched anyway.
func (r *Reader) Watch(ctx context.Context) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	unwatch := r.link.watchdog.watch(func(error) { cancel(r.link.silence()) })
	return ctx, func() {
		unwatch()
		cancel(nil)
	}
}

// Silences counts the times that the host has gone silent. A stream from before the last may be dead, and not know it.
func (r *Reader) Silences() uint64 { return r.link.silences.Load() }

// WhenBack runs do in the background once a later call has connected to the host. It dials nothing itself.
func (r *Reader) WhenBack(do func()) {
	r.link.mu.Lock()
	defer r.link.mu.Unlock()
	r.link.whenBack = append(r.link.whenBack, do)
}

// Write sends input to the process.
func (s *Stream) Write(p []byte) (int, error) {
	n, err := s.response.Conn.Write(p)
	if err != nil {
		err = &LinkError{text: s.link.endpoint.explain(err), cut: true}
	}
	return n, err
}

// CloseWrite ends the process's input.
func (s *Stream) CloseWrite() error { return s.response.CloseWrite() }

// Copy passes on the process's output until that ends. A terminal's all goes to stdout.
// The writers must not keep what they are given.
func (s *Stream) Copy(stdout, stderr io.Writer) (err error) {
	if s.raw {
		_, err = io.Copy(stdout, streamReader{s})
	} else {
		_, err = stdcopy.StdCopy(stdout, stderr, streamReader{s})
	}
	return err
}

// Close cuts the connection. Docker ends the process's input, but not the process.
func (s *Stream) Close() error {
	s.response.Close()
	s.end()
	return nil
}

// streamReader tells the link's errors from those of the writers.
type streamReader struct{ *Stream }

func (s streamReader) Read(p []byte) (int, error) {
	n, err := s.response.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = &LinkError{text: s.link.endpoint.explain(err), cut: true}
	}
	return n, err
}
