package engine

import (
	"context"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/client"
)

// Start starts a container.
func (e *Engine) Start(ctx context.Context, id string) error {
	e.samples.forget(id)
	return e.write(ctx, func(api *client.Client) error {
		return api.ContainerStart(ctx, id, container.StartOptions{})
	})
}

// Stop stops a container, and kills it after that many seconds; nil means its own setting.
func (e *Engine) Stop(ctx context.Context, id string, seconds *int) error {
	return e.write(ctx, func(api *client.Client) error {
		return api.ContainerStop(ctx, id, container.StopOptions{Timeout: seconds})
	})
}

// Restart stops a container as [Engine.Stop] does, and starts it again.
func (e *Engine) Restart(ctx context.Context, id string, seconds *int) error {
	e.samples.forget(id)
	return e.write(ctx, func(api *client.Client) error {
		return api.ContainerRestart(ctx, id, container.StopOptions{Timeout: seconds})
	})
}

// Remove removes a container; with force even a running one, with volumes its anonymous volumes too.
func (e *Engine) Remove(ctx context.Context, id string, force, volumes bool) error {
	return e.write(ctx, func(api *client.Client) error {
		return api.ContainerRemove(ctx, id, container.RemoveOptions{Force: force, RemoveVolumes: volumes})
	})
}
