package resources

import (
	"context"
	"slices"
	"strconv"

	"mcpops/backend/engine"
)

// total is a row of `docker system df`.
type total struct {
	count, inUse      int
	size, reclaimable int64
}

func (t *total) add(bytes int64, inUse bool) {
	t.count, t.size = t.count+1, t.size+max(bytes, 0)
	if inUse {
		t.inUse++
	} else {
		t.reclaimable += max(bytes, 0)
	}
}

func (t *total) row(kind string) []string {
	return []string{kind, strconv.Itoa(t.count), strconv.Itoa(t.inUse), size(t.size), size(t.reclaimable)}
}

func (q query) disk(ctx context.Context) (listing, error) {
	usage, err := q.target.Reader.DiskUsage(ctx)
	if err != nil {
		return listing{}, err
	}
	hosted, err := imageHolders(ctx, q.target, usage.Images)
	return totals(usage, append(hosted, HostedServers(q.target)...)...), err
}

func totals(usage engine.DiskUsage, hosted ...engine.Holder) (l listing) {
	users := slices.Concat(usage.Containers, hosted)
	var images, containers, volumes, cache total
	// needed is the most shared space that one image in use is known to hold, and certain what only unused ones hold.
	var needed, certain int64
	for _, i := range usage.Images {
		own := int64(engine.UnknownSize)
		if i.Shared != engine.UnknownSize {
			own = i.Size - i.Shared
		}
		inUse := slices.ContainsFunc(users, i.UsedBy)
		if images.add(own, inUse); inUse {
			needed = max(needed, i.Shared)
		} else if own > 0 {
			certain += i.Own()
		}
	}
	// Docker counts every shared layer as reclaimable, even one that an image in use needs.
	images.size, images.reclaimable = usage.Layers, max(0, usage.Layers-(images.size-images.reclaimable))
	if images.reclaimable > certain && images.inUse > 0 {
		freed := size(certain)
		if most := images.reclaimable - needed; most > certain {
			freed = "from " + freed + " to " + size(most)
		}
		l.notes = []string{"removing the unused images frees " + freed + "; RECLAIMABLE is Docker's figure, which counts every shared layer"}
	}
	for _, c := range usage.Containers {
		containers.add(c.Size, c.Live())
	}
	for _, v := range usage.Volumes {
		volumes.add(v.Size, slices.ContainsFunc(users, v.UsedBy))
	}
	for _, record := range usage.BuildCache {
		if record.Shared {
			record.Size = 0
		}
		cache.add(record.Size, record.InUse)
	}
	l.rows = [][]string{images.row("images"), containers.row("containers"), volumes.row("volumes"), cache.row("build cache")}
	return l
}
