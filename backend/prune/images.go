package prune

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"mcpops/backend/engine"
	"mcpops/backend/gate"
	"mcpops/backend/images"
	"mcpops/backend/policy"
	"mcpops/backend/resources"
)

func surveyImages(ctx context.Context, t *gate.Target, scope string) ([]item, error) {
	stored, err := t.Reader.Images(ctx)
	if err != nil {
		return nil, err
	}
	hosted, err := resources.HostedImages(ctx, t, stored)
	if err != nil {
		return nil, err
	}
	parents, err := t.Reader.ParentImages(ctx)
	if err != nil {
		return nil, err
	}
	holders, err := t.Reader.Holders(ctx)
	if err != nil {
		return nil, err
	}
	items := make([]item, len(stored))
	for i, image := range stored {
		slices.Sort(image.Tags)
		it := item{ID: image.ID, Name: strings.Join(image.Tags, ", "), tags: image.Tags}
		if it.Mark = it.Name; it.Name == "" {
			it.Name = engine.ShortID(image.ID)
		}
		origin, needs := originOf(image)
		it.about = origin + ", made " + ago(image.Created)
		switch {
		case slices.ContainsFunc(holders, image.UsedBy), slices.Contains(parents, image.ID):
			it.kept = inUse
		case slices.Contains(hosted, image.ID):
			it.kept = forHosted
		case policy.ProtectedByLabel(image.Labels):
			it.kept = protected
		case needs == Pulled && scope == Untagged:
			it.kept = "unused but tagged, which scope=pulled adds"
		case needs == All && scope != All:
			it.kept = "unused but tagged and maybe in no registry, which scope=all adds"
		}
		items[i] = it
	}
	return items, nil
}

// originOf says whether an image can be had again, and gives the least scope that includes it.
func originOf(image engine.StoredImage) (origin, scope string) {
	// No registry is asked: a plan may list hundreds of images, and each question counts against a limit on pulls.
	known := images.Recorded(image.ID, image.Digests)
	unvouched := func(tag string) bool { return !slices.Contains(known.Repositories, engine.Repository(tag)) }
	switch {
	case len(image.Tags) == 0 && !known.OnlyHere():
		return "untagged, pulled from " + known.Repositories[0], Untagged
	case len(image.Tags) == 0:
		return "untagged, no registry is known to have it", Untagged
	case known.OnlyHere() && known.Doubt == nil:
		return "built or loaded here: no registry can give it back", All
	case slices.ContainsFunc(image.Tags, unvouched):
		return "tagged, maybe only here: no registry is known to have it by that name", All
	default:
		return "tagged, from a registry", Pulled
	}
}

func measureImages(ctx context.Context, r *engine.Reader) (map[string]int64, error) {
	usage, err := r.DiskUsage(ctx, engine.DiskImages)
	sizes := map[string]int64{}
	for _, image := range usage.Images {
		sizes[image.ID] = image.Own()
	}
	return sizes, err
}

// removeImage takes off all tags but one first, since without force the engine removes by id only an image with one name.
func removeImage(ctx context.Context, e *engine.Engine, it item) error {
	for _, tag := range it.tags[min(1, len(it.tags)):] {
		// A pull may have moved the tag while other images were being removed.
		if now, err := e.Image(ctx, tag); err != nil || now.ID != it.ID {
			return cmp.Or(err, errors.New(tag+" now names another image"))
		}
		if err := e.RemoveImage(ctx, tag); err != nil {
			return err
		}
	}
	return e.PruneImage(ctx, it.ID)
}
