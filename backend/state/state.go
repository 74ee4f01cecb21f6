// Package state keeps the files that every MCP Ops process of one user shares.
package state

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/moby/sys/atomicwriter"
)

// Dir is the state folder. It is made, private to the user, on the first write.
type Dir string

// In returns the state folder of a Docker config folder.
func In(dockerConfigDir string) Dir {
	return Dir(filepath.Join(dockerConfigDir, "mcpops"))
}

// Path returns the path of a file in the folder.
func (d Dir) Path(name ...string) string {
	return filepath.Join(string(d), filepath.Join(name...))
}

// Make creates the folder if it is missing.
func (d Dir) Make() error {
	return os.MkdirAll(string(d), 0o700)
}

// Locked runs f while no other process is changing the state. Calls do not nest.
func (d Dir) Locked(f func() error) error {
	if err := d.Make(); err != nil {
		return err
	}
	lock := flock.New(d.Path("lock"))
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("locking %s: %w", d, err)
	}
	remove(d.leftovers())
	return errors.Join(f(), lock.Unlock())
}

// Update replaces a file atomically with what change makes of it, under the lock.
// A missing file reads as nil. The file may lie outside the folder.
func (d Dir) Update(path string, change func(old []byte) ([]byte, error)) error {
	return d.Locked(func() error { return Replace(path, change) })
}

// Replace is [Dir.Update] for a caller that holds the lock.
func Replace(path string, change func(old []byte) ([]byte, error)) error {
	old, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	data, err := change(bytes.Clone(old))
	if err != nil || bytes.Equal(old, data) {
		return err
	}
	mode := fs.FileMode(0o600)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
		// A link from a dotfiles repository must stay a link.
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
	}
	remove(copiesOf(path))
	err = atomicwriter.WriteFile(path, data, mode)
	// The error names the copy, which has gone.
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write %s, so it is unchanged: %w", path, failure.Err)
	}
	return err
}

// CheckRoom reports why a small file could not be written in the folder.
func (d Dir) CheckRoom() error {
	return d.Locked(func() error {
		path := d.Path(tempPrefix + "room")
		defer os.Remove(path)
		err := os.WriteFile(path, make([]byte, 4<<10), 0o600)
		if failure, ok := errors.AsType[*fs.PathError](err); ok {
			return fmt.Errorf("cannot write in %s: %w", d, failure.Err)
		}
		return err
	})
}
