package engine

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/docker/docker/api/types/network"
	"github.com/docker/docker/client"
	"golang.org/x/sync/errgroup"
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

// Binds returns a container's mounts of the host's folders, with the volumes that are no more than that.
func (r *Reader) Binds(ctx context.Context, c *Container) ([]Mount, error) {
	binds := slices.Clone(c.Mounts)
	var group errgroup.Group
	group.SetLimit(maxIdle)
	for i, m := range binds {
		if m.Type == "volume" {
			group.Go(func() error {
				backing, err := r.VolumeBacking(ctx, m.Name)
				if path := backing.HostPath(); path != "" {
					binds[i].Type, binds[i].Source = "bind", path
				}
				return err
			})
		}
	}
	err := group.Wait()
	return slices.DeleteFunc(binds, func(m Mount) bool { return m.Type != "bind" }), err
}
