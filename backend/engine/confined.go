package engine

import (
	"context"
	"io"
	"slices"
	"strconv"
	"strings"

	cerrdefs "github.com/containerd/errdefs"
	"github.com/docker/docker/api/types"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/events"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/mount"
	"github.com/docker/docker/client"
	"github.com/docker/docker/pkg/stdcopy"

	"mcpops/backend/config"
)

// Confined is a container with an init, no capabilities and no way to gain privileges.
type Confined struct {
	Name, Image, User, Network string
	Entrypoint, Command, Env   []string
	// Mounts are in the syntax of docker run -v.
	Mounts []string
	Labels map[string]string
	Limits Limits
	// Stdin gives it the input of the first client that attaches, until that one leaves.
	Stdin bool
	// Lasting gives it a small log, and keeps it when it exits. Any other has no log, and removes itself.
	Lasting bool
}

// CreateConfined creates a container, and returns its id.
func (e *Engine) CreateConfined(ctx context.Context, c Confined) (id string, err error) {
	settings := &container.Config{
		Image: c.Image, User: c.User, Entrypoint: c.Entrypoint, Cmd: c.Command, Env: c.Env, Labels: c.Labels,
		OpenStdin: c.Stdin, StdinOnce: c.Stdin, AttachStdin: c.Stdin,
	}
	host := &container.HostConfig{
		Init: new(true), CapDrop: []string{"ALL"}, SecurityOpt: []string{"no-new-privileges"},
		NetworkMode: container.NetworkMode(c.Network),
		AutoRemove:  !c.Lasting, LogConfig: container.LogConfig{Type: "none"},
		Resources: container.Resources{
			Memory: c.Limits.Memory, MemorySwap: c.Limits.Memory, NanoCPUs: int64(c.Limits.CPUs * 1e9), PidsLimit: &c.Limits.PIDs,
		},
	}
	for _, text := range c.Mounts {
		source, target, options, _ := config.SplitMount(text) // It was checked when the file was read.
		// In this form the engine refuses a missing folder, which it would otherwise create for root.
		if strings.HasPrefix(source, "/") && slices.Contains([]string{"", "ro", "rw"}, options) {
			host.Mounts = append(host.Mounts, mount.Mount{Type: mount.TypeBind, Source: source, Target: target, ReadOnly: options == "ro"})
		} else {
			host.Binds = append(host.Binds, text)
		}
	}
	if c.Lasting {
		host.LogConfig = container.LogConfig{Type: "json-file", Config: map[string]string{"max-size": "1m", "max-file": "2"}}
	}
	err = e.write(ctx, func(api *client.Client) error {
		created, err := api.ContainerCreate(ctx, settings, host, nil, nil, c.Name)
		if err != nil && strings.Contains(err.Error(), "NanoCPUs can not be set") {
			// The kernels of some NAS cannot limit CPU time. Other limits that a kernel lacks, the engine drops by itself.
			host.NanoCPUs = 0
			created, err = api.ContainerCreate(ctx, settings, host, nil, nil, c.Name)
		}
		id = created.ID
		return err
	})
	return id, err
}

// Attach connects to a container that has no terminal. Call it before Start, to miss no output.
func (e *Engine) Attach(ctx context.Context, id string, stdin bool) (*Stream, error) {
	return e.hijack(ctx, false, func(ctx context.Context, api *client.Client) (types.HijackedResponse, error) {
		return api.ContainerAttach(ctx, id, container.AttachOptions{Stream: true, Stdin: stdin, Stdout: true, Stderr: true})
	})
}

// Extract unpacks a tar archive into a folder of a container.
func (e *Engine) Extract(ctx context.Context, id, folder string, archive io.Reader) error {
	return e.write(ctx, func(api *client.Client) error {
		return api.CopyToContainer(ctx, id, folder, archive, container.CopyToContainerOptions{})
	})
}

// Discard sees that a container and its anonymous volumes are gone, even if it is already removing itself.
func (e *Engine) Discard(ctx context.Context, id string) error {
	err := e.Remove(ctx, id, true, true)
	if cerrdefs.IsConflict(err) {
		err = e.wait(ctx, id, container.WaitConditionRemoved)
	}
	if IsNotFound(err) {
		return nil
	}
	return err
}

// Wait returns when a container is not running.
func (r *Reader) Wait(ctx context.Context, id string) error {
	return r.wait(ctx, id, container.WaitConditionNotRunning)
}

func (r *Reader) wait(ctx context.Context, id string, until container.WaitCondition) error {
	_, err := read(ctx, r, func(api *client.Client) (response container.WaitResponse, err error) {
		answered, failed := api.ContainerWait(ctx, id, until)
		select {
		case response = <-answered:
		case err = <-failed:
		}
		return response, err
	})
	return err
}

// Exit is how a container ended.
type Exit struct {
	Code int
	// OutOfMemory says that the kernel killed a process of it, and Stopped that a client of the engine did.
	OutOfMemory, Stopped bool
}

// Exit says how a container ended a moment ago, or returns [ErrStillRunning]. It reads the
// engine's recent events, which outlast a container that removes itself.
func (r *Reader) Exit(ctx context.Context, id string) (Exit, error) {
	if c, err := r.Inspect(ctx, id); err == nil && c.State.Live() {
		return Exit{}, ErrStillRunning
	} else if err != nil && !IsNotFound(err) {
		return Exit{}, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	return read(ctx, r, func(api *client.Client) (exit Exit, _ error) {
		happened, failed := api.Events(ctx, events.ListOptions{Since: "1", Filters: filters.NewArgs(filters.Arg("container", id))})
		for {
			select {
			case err := <-failed:
				return exit, err
			case event := <-happened:
				exit.OutOfMemory = exit.OutOfMemory || event.Action == events.ActionOOM
				exit.Stopped = exit.Stopped || event.Action == events.ActionKill
				if event.Action == events.ActionDie {
					var err error
					exit.Code, err = strconv.Atoi(event.Actor.Attributes["exitCode"])
					return exit, err
				}
			}
		}
	})
}

// CopyLog writes the last lines of a [Confined] container's log, or all of them if tail is negative.
func (r *Reader) CopyLog(ctx context.Context, id string, tail int, follow bool, w io.Writer) error {
	log, err := read(ctx, r, func(api *client.Client) (io.ReadCloser, error) {
		return api.ContainerLogs(ctx, id, container.LogsOptions{ShowStdout: true, ShowStderr: true, Tail: strconv.Itoa(max(tail, -1)), Follow: follow})
	})
	if err != nil {
		return err
	}
	defer log.Close()
	_, err = stdcopy.StdCopy(w, w, log)
	return err
}
