package prune

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"mcpops/backend/engine"
	"mcpops/backend/gate"
	"mcpops/backend/output"
)

var errHeld = errors.New("a build or a later step needs them")

func surveyCache(ctx context.Context, t *gate.Target, _ string) ([]item, error) {
	usage, err := t.Reader.DiskUsage(ctx, engine.DiskBuildCache)
	items := make([]item, len(usage.BuildCache))
	for i, record := range usage.BuildCache {
		// A step's command can hold a secret, which a cut would hide from the masker.
		about := output.Head(strings.Join(strings.Fields(t.Masker().Text(record.Description)), " "), 80)
		items[i] = item{ID: record.ID, Name: engine.ShortID(record.ID), Size: record.Size, Mark: strconv.Itoa(record.Uses), about: about}
		if record.Shared {
			// An image keeps the layer, so no space is freed.
			items[i].Size = 0
		}
		if record.InUse {
			items[i].kept = inUse
		}
	}
	return items, err
}

func removeCache(ctx context.Context, e *engine.Engine, it item) error {
	removed, err := e.RemoveCache(ctx, it.ID)
	if err == nil && !removed {
		return errHeld
	}
	return err
}
