package state

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// tempPrefix, a file's name and a number name the copy that is written to replace it.
const tempPrefix = ".tmp-"

// abandonedAfter is for the copies in subfolders, whose writers do not hold the lock.
const abandonedAfter = 10 * time.Minute

// Tidy removes what writers that were killed have left, in the folder and beside a file that may lie outside it.
func (d Dir) Tidy(path string) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if len(d.leftovers()) > 0 || len(copiesOf(path)) > 0 {
		_ = d.Locked(func() error { // The next write tries again.
			remove(copiesOf(path))
			return nil
		})
	}
	_ = fs.WalkDir(os.DirFS(string(d)), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && strings.HasPrefix(entry.Name(), tempPrefix) {
			if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
				_ = os.Remove(d.Path(name))
			}
		}
		return nil
	})
}

// leftovers are the copies in the folder itself. To the holder of the lock, none is in use.
func (d Dir) leftovers() []string {
	return copiesIn(string(d), func(string) bool { return true })
}

// copiesOf is strict about the name, since the folder may be the user's own.
func copiesOf(path string) []string {
	return copiesIn(filepath.Dir(path), func(name string) bool {
		number, found := strings.CutPrefix(name, filepath.Base(path))
		return found && number != "" && strings.Trim(number, "0123456789") == ""
	})
}

func copiesIn(folder string, wanted func(name string) bool) (paths []string) {
	entries, _ := os.ReadDir(folder) // A folder that is missing has none.
	for _, entry := range entries {
		if name, found := strings.CutPrefix(entry.Name(), tempPrefix); found && wanted(name) {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths
}

func remove(paths []string) {
	for _, path := range paths {
		_ = os.Remove(path) // One that stays harms no write.
	}
}
