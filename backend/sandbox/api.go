// Package sandbox runs the containers of hosted MCP servers, and sees that none is left behind.
// It knows nothing of the protocol that they speak.
package sandbox

import (
	"context"
	"errors"
	"io"
	"net"

	"mcpops/backend/config"
	"mcpops/backend/hosts"
)

var errUnavailable = errors.New("containers for hosted servers are not available in this build")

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

// Image is what a server runs from.
type Image struct {
	// ID changes whenever the image or the installed package does.
	ID string
	// Package is NAME@VERSION, if an npm package was installed.
	Package string
}

// Runtime runs one process's containers. It is safe for concurrent use.
type Runtime struct{}

// New reads and dials nothing.
func New(*hosts.Source) *Runtime { return &Runtime{} }

// Close removes this process's containers, except those that keep running.
func (*Runtime) Close() {}

// Prepare pulls a server's image and installs its package, if the host lacks them. With pull, it
// looks for newer ones. Progress, which may be nil, gets short lines.
func (*Runtime) Prepare(_ context.Context, _ Spec, _ bool, _ func(string)) (Image, error) {
	return Image{}, errUnavailable
}

// Start prepares and starts a server, or joins one that keeps running. An HTTP server has answered by
// the time it returns. The instance outlives ctx.
func (*Runtime) Start(_ context.Context, _ Spec, _ func(string)) (*Instance, error) {
	return nil, errUnavailable
}

// Instance is one connection's hold on a running server.
type Instance struct {
	Image Image
	// Stdin and Stdout are a stdio server's. Stdout must be read, and ends only once Err is set.
	Stdin  io.WriteCloser
	Stdout io.ReadCloser
}

// DialContext connects to an HTTP server's port, whatever the address. Use the URL http://localhost:PORT/PATH.
func (*Instance) DialContext(context.Context, string, string) (net.Conn, error) {
	return nil, errUnavailable
}

// Done is closed when the server has ended, or the link to it.
func (*Instance) Done() <-chan struct{} { return nil }

// Err is nil until Done. It then gives the exit code and the last lines of stderr, masked.
func (*Instance) Err() error { return nil }

// Log adds a line to the server's log.
func (*Instance) Log(string) {}

// Close removes the container, unless it keeps running. It may be called more than once.
func (*Instance) Close() error { return nil }

// The states of a server.
const (
	Running    = "running"
	Exited     = "exited"
	NotRunning = "not running"
	// Unknown is the state of a server whose host did not answer.
	Unknown = "unknown"
)

// Status is how a server is doing.
type Status struct {
	State string
	// Containers names those that are running.
	Containers []string
	// ExitCode is set for Exited, and Err for Unknown.
	ExitCode int
	Err      error
}

// String is "running", "exited (3)" and so on.
func (s Status) String() string { return s.State }

// Status gives the state of each named server. It dials only hosts that containers were started on.
func (*Runtime) Status(_ context.Context, _ ...string) map[string]Status { return nil }

// Stop removes a server's containers, those of other connections too, and returns how many there were.
func (*Runtime) Stop(_ context.Context, _ string) (int, error) { return 0, errUnavailable }

// Logs writes the last tail lines of a server's log, or all if tail is negative. The caller masks w.
func (*Runtime) Logs(_ context.Context, _ string, _ int, _ bool, _ io.Writer) error {
	return errUnavailable
}

// Removed is a container that a sweep removed.
type Removed struct{ Host, Server, Container, Reason string }

// Sweep removes the containers that nothing needs, and the logs of deleted servers. It goes on past a host that fails.
func (*Runtime) Sweep(context.Context) ([]Removed, error) { return nil, errUnavailable }

// RunSweeper sweeps now and every five minutes, until ctx ends. Run it in a goroutine.
func (*Runtime) RunSweeper(context.Context) {}
