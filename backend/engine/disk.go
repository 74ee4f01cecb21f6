package engine

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/docker/docker/api/types"
	"github.com/docker/docker/api/types/build"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/image"
	"github.com/docker/docker/client"
)

// DiskPart is a kind of object that takes up space.
type DiskPart = types.DiskUsageObject

// The parts that can be measured alone.
const (
	DiskImages     = types.ImageObject
	DiskVolumes    = types.VolumeObject
	DiskContainers = types.ContainerObject
	DiskBuildCache = types.BuildCacheObject
)

// DiskUsage is what takes up an engine's disk.
type DiskUsage struct {
	// Layers is the size of all images, with each layer counted once.
	Layers     int64
	Images     []StoredImage
	Containers []Holder
	Volumes    []StoredVolume
	BuildCache []CacheRecord
}

// CacheRecord is a piece of the build cache. A shared one is also an image's layer.
type CacheRecord struct {
	ID, Description string
	// Uses counts the builds that it has served.
	Uses          int
	Size          int64
	InUse, Shared bool
}

// DiskUsage measures those parts, or all if none is named. It is slow: the engine walks every
// file of every volume and container, and before API 1.42 does so whichever parts are named.
func (r *Reader) DiskUsage(ctx context.Context, parts ...DiskPart) (DiskUsage, error) {
	const pause = 250 * time.Millisecond
	for attempt := 1; ; attempt++ {
		usage, err := read(ctx, r, func(api *client.Client) (DiskUsage, error) { return measureDisk(ctx, api, parts) })
		if err == nil || attempt >= diskAttempts(err) {
			return usage, err
		}
		select {
		case <-ctx.Done():
			return DiskUsage{}, ctx.Err()
		case <-time.After(pause):
		}
	}
}

// diskAttempts is how often a measurement that failed so is worth trying.
func diskAttempts(err error) int {
	switch text := err.Error(); {
	// Before API 1.42, an engine measures for one caller at a time.
	case strings.Contains(text, "already running"):
		return 80
	// The containerd image store gives up if a container or an image is removed while it measures.
	case strings.Contains(text, "not found"):
		return 8
	default:
		return 1
	}
}

func measureDisk(ctx context.Context, api *client.Client, parts []DiskPart) (DiskUsage, error) {
	df, err := api.DiskUsage(ctx, types.DiskUsageOptions{Types: parts})
	usage := newDiskUsage(df)
	// Only the containerd image store gives descriptors.
	if err != nil || !slices.ContainsFunc(df.Images, func(i *image.Summary) bool { return i.Descriptor != nil && i.SharedSize > 0 }) {
		return usage, err
	}
	listed, err := api.ImageList(ctx, image.ListOptions{Manifests: true})
	packed := map[string]int64{}
	for _, i := range listed {
		for _, m := range i.Manifests {
			packed[i.ID] += m.Size.Content
		}
	}
	for n, i := range usage.Images {
		usage.Images[n].Packed = packed[i.ID]
	}
	return usage, err
}

func newDiskUsage(df types.DiskUsage) DiskUsage {
	return DiskUsage{
		Layers:     df.LayersSize,
		Images:     convert(df.Images, func(i *image.Summary) StoredImage { return newStoredImage(*i) }),
		Containers: convert(df.Containers, func(c *container.Summary) Holder { return newHolder(*c) }),
		Volumes:    convert(df.Volumes, newStoredVolume),
		BuildCache: convert(df.BuildCache, func(c *build.CacheRecord) CacheRecord {
			return CacheRecord{ID: c.ID, Description: c.Description, Uses: c.UsageCount, Size: c.Size, InUse: c.InUse, Shared: c.Shared}
		}),
	}
}
