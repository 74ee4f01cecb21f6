package engine

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/docker/docker/api/types/network"
	"github.com/docker/docker/client"
)

// Backing is what a volume or a network is made of.
type Backing struct {
	Driver          string
	Options, Labels map[string]string
}

// HostPath returns an option that is an absolute path, as when a driver is told to use a folder of the host, or "".
func (b Backing) HostPath() string {
	for _, key := range slices.Sorted(maps.Keys(b.Options)) {
		if strings.HasPrefix(b.Options[key], "/") {
			return b.Options[key]
		}
	}
	return ""
}

// VolumeBacking describes a volume. The caller has checked that name is one.
func (r *Reader) VolumeBacking(ctx context.Context, name string) (Backing, error) {
	return read(ctx, r, func(api *client.Client) (Backing, error) {
		v, err := api.VolumeInspect(ctx, name)
		return Backing{v.Driver, v.Options, v.Labels}, err
	})
}

// NetworkBacking describes a network. The caller has checked that ref is a name or an id.
func (r *Reader) NetworkBacking(ctx context.Context, ref string) (Backing, error) {
	return read(ctx, r, func(api *client.Client) (Backing, error) {
		n, err := api.NetworkInspect(ctx, ref, network.InspectOptions{})
		return Backing{n.Driver, n.Options, n.Labels}, err
	})
}
