package engine

import (
	"context"
	"errors"
	"time"

	"github.com/docker/docker/api/types"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/client"
)

// ExecSpec is a process to start in a running container.
type ExecSpec struct {
	Command          []string
	User, WorkingDir string
	Env              []string
	TTY              bool
	// Stdin keeps the process's input open until CloseWrite.
	Stdin bool
}

// Process is a running exec. Docker has no way to signal one.
type Process struct {
	*Stream
	id     string
	engine *Engine
}

// Exec starts a process. If the runtime cannot start it, say for want of the program, the
// folder or the user, that is the process's output, and its exit code is 126 or 127.
func (e *Engine) Exec(ctx context.Context, containerID string, spec ExecSpec) (*Process, error) {
	// Creating an exec runs nothing, so it may be retried as a read is.
	created, err := read(ctx, e.Reader, func(api *client.Client) (container.ExecCreateResponse, error) {
		return api.ContainerExecCreate(ctx, containerID, container.ExecOptions{
			Cmd: spec.Command, User: spec.User, WorkingDir: spec.WorkingDir, Env: spec.Env, Tty: spec.TTY,
			AttachStdin: spec.Stdin, AttachStdout: true, AttachStderr: true,
			// With a terminal, Docker would take its default Ctrl-P Ctrl-Q in the input as an order to detach.
			DetachKeys: "ctrl-@,ctrl-^,ctrl-_,ctrl-@,ctrl-^,ctrl-_",
		})
	})
	if err != nil {
		return nil, err
	}
	stream, err := e.hijack(ctx, spec.TTY, func(ctx context.Context, api *client.Client) (types.HijackedResponse, error) {
		return api.ContainerExecAttach(ctx, created.ID, container.ExecAttachOptions{Tty: spec.TTY})
	})
	if err != nil {
		return nil, err
	}
	return &Process{Stream: stream, id: created.ID, engine: e}, nil
}

// ErrStillRunning is the exit code of a process that outlived its output: the link was cut.
var ErrStillRunning = errors.New("the connection to the process was cut while it was running")

// ExitCode returns the code of a process whose output has ended.
func (p *Process) ExitCode(ctx context.Context) (int, error) {
	// The engine records the exit a moment after it closes the stream.
	for wait := time.Millisecond; wait < 2*time.Second; wait *= 2 {
		state, err := read(ctx, p.engine.Reader, func(api *client.Client) (container.ExecInspect, error) {
			return api.ContainerExecInspect(ctx, p.id)
		})
		if err != nil || !state.Running {
			return state.ExitCode, err
		}
		time.Sleep(wait)
	}
	return 0, ErrStillRunning
}

// Resize sets the size of the process's terminal.
func (p *Process) Resize(ctx context.Context, columns, rows uint) error {
	return p.engine.write(ctx, func(api *client.Client) error {
		return api.ContainerExecResize(ctx, p.id, container.ResizeOptions{Width: columns, Height: rows})
	})
}

// Output is what a short process wrote, and how it ended.
type Output struct {
	Stdout, Stderr string
	ExitCode       int
}

// maxOutput bounds what [Engine.Output] keeps of each stream.
const maxOutput = 8 << 20

// Output runs one of our own short commands to its end.
func (e *Engine) Output(ctx context.Context, containerID string, spec ExecSpec) (Output, error) {
	ctx, stop := e.Watch(ctx)
	defer stop()
	p, err := e.Exec(ctx, containerID, spec)
	if err != nil {
		return Output{}, err
	}
	defer p.Close()
	defer context.AfterFunc(ctx, p.end)()
	var stdout, stderr boundedBuffer
	if err := p.Copy(&stdout, &stderr); ctx.Err() != nil {
		return Output{}, context.Cause(ctx)
	} else if err != nil {
		return Output{}, err
	}
	code, err := p.ExitCode(ctx)
	return Output{string(stdout), string(stderr), code}, err
}

type boundedBuffer []byte

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if len(*b)+len(p) > maxOutput {
		return 0, errors.New("the command wrote over 8 MB")
	}
	*b = append(*b, p...)
	return len(p), nil
}
