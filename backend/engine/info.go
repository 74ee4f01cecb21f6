package engine

import (
	"context"

	"github.com/docker/docker/client"
)

// Info describes an engine.
type Info struct {
	// ID is the engine's own, the same however it is reached.
	ID, Name, Version, APIVersion string
	Containers, Running           int
}

// Info asks the engine what it is.
func (r *Reader) Info(ctx context.Context) (Info, error) {
	return read(ctx, r, func(api *client.Client) (Info, error) {
		info, err := api.Info(ctx)
		return Info{
			ID: info.ID, Name: info.Name, Version: info.ServerVersion, APIVersion: api.ClientVersion(),
			Containers: info.Containers, Running: info.ContainersRunning,
		}, err
	})
}
