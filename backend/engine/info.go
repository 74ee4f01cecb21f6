package engine

import (
	"context"
	"slices"
	"time"

	"github.com/containerd/platforms"
	"github.com/docker/docker/client"
)

// Info describes an engine.
type Info struct {
	// Identity is the same however the engine is reached.
	Identity            string
	Version, APIVersion string
	// Arch is as images name it, and Now the time by the engine's clock.
	Arch                string
	Now                 time.Time
	Containers, Running int
	// ContainerdStore says that containerd keeps the images, as it does in a new installation of Engine 29.
	ContainerdStore bool
}

// Info asks the engine what it is.
func (r *Reader) Info(ctx context.Context) (Info, error) {
	return read(ctx, r, func(api *client.Client) (Info, error) {
		info, err := api.Info(ctx)
		return Info{
			// Cloned machines, and two engines on one machine, can share an id.
			Identity: info.ID + info.Name + info.DockerRootDir,
			Version:  info.ServerVersion, APIVersion: api.ClientVersion(),
			Arch: platforms.Normalize(platforms.Platform{Architecture: info.Architecture}).Architecture, Now: parseTime(info.SystemTime),
			Containers: info.Containers, Running: info.ContainersRunning,
			ContainerdStore: slices.Contains(info.DriverStatus, [2]string{"driver-type", "io.containerd.snapshotter.v1"}),
		}, err
	})
}

// ImageArch returns the architecture that an image says it is for.
func (r *Reader) ImageArch(ctx context.Context, id string) (string, error) {
	return read(ctx, r, func(api *client.Client) (string, error) {
		image, err := api.ImageInspect(ctx, id)
		return image.Architecture, err
	})
}
