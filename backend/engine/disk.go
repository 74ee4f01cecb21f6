package engine

import (
	"context"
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
	const pause, attempts = 250 * time.Millisecond, 80
	for attempt := 1; ; attempt++ {
		df, err := read(ctx, r, func(api *client.Client) (types.DiskUsage, error) {
			return api.DiskUsage(ctx, types.DiskUsageOptions{Types: parts})
		})
		// Those engines also measure for one caller at a time.
		if err == nil || attempt == attempts || !strings.Contains(err.Error(), "already running") {
			return newDiskUsage(df), err
		}
		select {
		case <-ctx.Done():
			return DiskUsage{}, ctx.Err()
		case <-time.After(pause):
		}
	}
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
