package engine

import (
	"context"
	"slices"

	"github.com/docker/docker/api/types/build"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/image"
	"github.com/docker/docker/client"
)

// ParentImages returns the ids of the images that others were built on, which the engine does not let go.
func (r *Reader) ParentImages(ctx context.Context) ([]string, error) {
	return read(ctx, r, func(api *client.Client) ([]string, error) {
		listed, err := api.ImageList(ctx, image.ListOptions{All: true})
		return convert(listed, func(i image.Summary) string { return i.ParentID }), err
	})
}

// PruneImage is [Engine.RemoveImage], with the nameless steps of its build that nothing else needs.
func (e *Engine) PruneImage(ctx context.Context, ref string) error {
	return e.write(ctx, func(api *client.Client) error {
		_, err := api.ImageRemove(ctx, ref, image.RemoveOptions{PruneChildren: true})
		return err
	})
}

// RemoveNetwork removes a network that no running container is on.
func (e *Engine) RemoveNetwork(ctx context.Context, id string) error {
	return e.write(ctx, func(api *client.Client) error { return api.NetworkRemove(ctx, id) })
}

// RemoveCache removes one record of the build cache, unless a build or another record needs it.
func (e *Engine) RemoveCache(ctx context.Context, id string) (removed bool, err error) {
	// The engine takes the id for a pattern, and an empty one for no filter.
	if id == "" {
		return false, nil
	}
	err = e.write(ctx, func(api *client.Client) error {
		report, err := api.BuildCachePrune(ctx, build.CachePruneOptions{All: true, Filters: filters.NewArgs(filters.Arg("id", "^"+id+"$"))})
		removed = err == nil && slices.Contains(report.CachesDeleted, id)
		return err
	})
	return removed, err
}
