package engine

import (
	"context"

	"github.com/docker/docker/client"
)

// Info describes an engine.
type Info struct {
	// Identity is the same however the engine is reached.
	Identity            string
	Version, APIVersion string
	Containers, Running int
}

// Info asks the engine what it is.
func (r *Reader) Info(ctx context.Context) (Info, error) {
	return read(ctx, r, func(api *client.Client) (Info, error) {
		info, err := api.Info(ctx)
		return Info{
			// Cloned machines, and two engines on one machine, can share an id.
			Identity: info.ID + info.Name + info.DockerRootDir,
			Version:  info.ServerVersion, APIVersion: api.ClientVersion(),
			Containers: info.Containers, Running: info.ContainersRunning,
		}, err
	})
}
