package resources

import (
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"mcpops/backend/engine"
)

func TestTotals(t *testing.T) {
	got := totals(engine.DiskUsage{
		Layers:     130,
		Images:     []engine.StoredImage{{ID: "used", Size: 110, Shared: 100}, {ID: "idle", Size: 120, Shared: 100}},
		Containers: []engine.Holder{{State: "exited", ImageID: "used", Mounts: []engine.Mount{{Name: "data"}}, Size: 7}, {State: "paused", Size: 1}},
		Volumes:    []engine.StoredVolume{{Name: "data", Size: 5}, {Name: "old", Size: 3}, {Name: "remote", Size: engine.UnknownSize}},
		BuildCache: []engine.CacheRecord{{Size: 9, Shared: true}, {Size: 4, InUse: true}, {Size: 2}},
	})
	assert.DeepEqual(t, got.rows, [][]string{
		{"images", "2", "1", "130B", "120B"},
		{"containers", "2", "1", "8B", "7B"},
		{"volumes", "3", "1", "8B", "3B"},
		{"build cache", "3", "1", "6B", "2B"},
	})
	assert.Assert(t, strings.Contains(got.notes[0], "frees 20B;"), got.notes)
}
