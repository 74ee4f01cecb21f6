package control

import (
	"os"
	"path/filepath"
	"time"

	"mcpops/backend/state"
)

const (
	folder = "run"
	suffix = ".sock"
	// maxSocketPath is what every system's socket address holds.
	maxSocketPath = 100
	// patience is how long a server has to answer. One that is suspended must not hang the user's command.
	patience = 3 * time.Second
)

func socketPath(dir state.Dir, id string) string { return dir.Path(folder, id+suffix) }

// viaShortPath calls use with a spelling of path that fits a socket address.
func viaShortPath(path string, use func(short string) error) error {
	if len(path) <= maxSocketPath {
		return use(path)
	}
	parent, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return err
	}
	temp, err := os.MkdirTemp("", "mcpops")
	if err != nil {
		return err
	}
	defer os.RemoveAll(temp)
	if err := os.Symlink(parent, filepath.Join(temp, "d")); err != nil {
		return err
	}
	return use(filepath.Join(temp, "d", filepath.Base(path)))
}
