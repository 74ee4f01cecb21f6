package hosted

import (
	"context"
	"os"
	"strings"
	"time"

	"mcpops/backend/hosts"
	"mcpops/backend/sandbox"
)

const sweepEvery = 5 * time.Minute

// RunSweeper sweeps now and every five minutes, until the hub is closed.
func (h *Hub) RunSweeper() {
	for again := true; again; again = sleep(h.life, sweepEvery) {
		_, _ = Sweep(h.life, h.source, h.runtime) // What fails is tried again.
	}
}

// Sweep is [sandbox.Runtime.Sweep], and also drops the catalogs of servers that were taken out of the config by hand.
func Sweep(ctx context.Context, source *hosts.Source, runtime *sandbox.Runtime) ([]sandbox.Removed, error) {
	// The folder is read before the config, which therefore has the server of even the newest file.
	files, _ := os.ReadDir(string(cacheOf(source)))
	set, err := source.Load()
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		name, isCatalog := strings.CutSuffix(file.Name(), catalogSuffix)
		if _, defined := set.Config.Servers[name]; isCatalog && !defined && set.Config.Path() != "" {
			_ = Forget(source, name) // The next sweep tries again.
		}
	}
	return runtime.Sweep(ctx)
}
