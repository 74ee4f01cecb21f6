package engine

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/docker/docker/api/types/image"
	"github.com/docker/docker/api/types/network"
	"github.com/docker/docker/api/types/volume"
	"github.com/docker/docker/client"
)

// UnknownSize is the size of what was not measured, or cannot be.
const UnknownSize = -1

// StoredImage is an image as the engine lists it.
type StoredImage struct {
	ID string
	// Tags is empty for a dangling image, and for one pulled by its digest.
	Tags, Digests []string
	Labels        map[string]string
	Created       time.Time
	// Shared is the part of Size that other images have too, which only [Reader.DiskUsage] measures.
	Size, Shared int64
	// Packed is the part of Size that the containerd image store keeps compressed. Shared leaves it out, shared or not.
	Packed int64
}

// Own is the least space that removing the image frees, as far as [Reader.DiskUsage] has measured.
func (i StoredImage) Own() int64 {
	if i.Shared <= 0 {
		return i.Size
	}
	return max(0, i.Size-i.Shared-i.Packed)
}

// UsedBy reports whether the container was made from the image.
func (i StoredImage) UsedBy(h Holder) bool { return h.ImageID == i.ID }

// StoredVolume is a volume as the engine lists it. Only [Reader.DiskUsage] measures Size.
type StoredVolume struct {
	Name, Driver string
	Labels       map[string]string
	Created      time.Time
	Size         int64
}

// UsedBy reports whether the container mounts the volume.
func (v StoredVolume) UsedBy(h Holder) bool { return h.HasVolume(v.Name) }

// StoredNetwork is a network as the engine lists it.
type StoredNetwork struct {
	ID, Name, Driver string
	Labels           map[string]string
	Subnets          []string
	// Builtin networks cannot be removed.
	Builtin bool
	// Lent ones serve more than this engine's containers: a swarm, or other networks as their configuration.
	Lent bool
}

// UsedBy reports whether the container is on the network, or will be when it starts.
func (n StoredNetwork) UsedBy(h Holder) bool {
	return slices.ContainsFunc(h.Networks, func(ref string) bool { return ref == n.Name || len(ref) >= 4 && strings.HasPrefix(n.ID, ref) })
}

// Images returns the images, without the steps of builds.
func (r *Reader) Images(ctx context.Context) ([]StoredImage, error) {
	return read(ctx, r, func(api *client.Client) ([]StoredImage, error) {
		listed, err := api.ImageList(ctx, image.ListOptions{})
		return convert(listed, newStoredImage), err
	})
}

// Volumes returns the volumes.
func (r *Reader) Volumes(ctx context.Context) ([]StoredVolume, error) {
	return read(ctx, r, func(api *client.Client) ([]StoredVolume, error) {
		listed, err := api.VolumeList(ctx, volume.ListOptions{})
		return convert(listed.Volumes, newStoredVolume), err
	})
}

// Networks returns the networks.
func (r *Reader) Networks(ctx context.Context) ([]StoredNetwork, error) {
	return read(ctx, r, func(api *client.Client) ([]StoredNetwork, error) {
		listed, err := api.NetworkList(ctx, network.ListOptions{})
		return convert(listed, newStoredNetwork), err
	})
}

func convert[From, To any](list []From, one func(From) To) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = one(item)
	}
	return converted
}

func newStoredImage(i image.Summary) StoredImage {
	none := func(name string) bool { return strings.HasPrefix(name, "<none>") }
	return StoredImage{
		ID: i.ID, Tags: slices.DeleteFunc(i.RepoTags, none), Digests: slices.DeleteFunc(i.RepoDigests, none),
		Labels: i.Labels, Created: time.Unix(i.Created, 0).UTC(), Size: i.Size, Shared: i.SharedSize,
	}
}

func newStoredVolume(v *volume.Volume) StoredVolume {
	stored := StoredVolume{Name: v.Name, Driver: v.Driver, Labels: v.Labels, Created: parseTime(v.CreatedAt).UTC(), Size: UnknownSize}
	if v.UsageData != nil {
		stored.Size = v.UsageData.Size
	}
	return stored
}

func newStoredNetwork(n network.Summary) StoredNetwork {
	stored := StoredNetwork{
		ID: n.ID, Name: n.Name, Driver: n.Driver, Labels: n.Labels, Lent: n.Scope != "local" || n.ConfigOnly,
		Builtin: n.Ingress || slices.Contains([]string{"bridge", "host", "none", "docker_gwbridge"}, n.Name),
	}
	for _, config := range n.IPAM.Config {
		stored.Subnets = append(stored.Subnets, config.Subnet)
	}
	return stored
}
