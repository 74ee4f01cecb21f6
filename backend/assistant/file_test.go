//go:build unix

package assistant

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"gotest.tools/v3/assert"
)

func TestReplaceKeepsLinkModeAndOwner(t *testing.T) {
	link, target := filepath.Join(t.TempDir(), "link"), filepath.Join(t.TempDir(), "target")
	assert.NilError(t, os.Symlink(target, link))
	assert.ErrorContains(t, replaceFile(link, nil, []byte("new")), "which does not exist")

	assert.NilError(t, os.WriteFile(target, []byte("old"), 0o600))
	assert.NilError(t, os.Chmod(target, 0o664))
	owner := os.Getuid()
	if owner == 0 {
		owner = 4242
		assert.NilError(t, os.Chown(target, owner, owner))
	}
	assert.NilError(t, replaceFile(link, []byte("old"), []byte("new")))
	assert.Equal(t, read(t, target), "new")
	info, err := os.Stat(target)
	assert.NilError(t, err)
	assert.Equal(t, info.Mode(), fs.FileMode(0o664))
	assert.Equal(t, int(info.Sys().(*syscall.Stat_t).Uid), owner)
}

func TestRefusedReplaceLeavesNothingBehind(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config")
	assert.NilError(t, os.WriteFile(path, []byte("theirs"), 0o600))
	assert.ErrorIs(t, replaceFile(path, []byte("old"), []byte("new")), errChanged)
	assert.NilError(t, os.Chmod(path, 0o444))
	assert.ErrorContains(t, replaceFile(path, []byte("theirs"), []byte("new")), "read-only")

	assert.Equal(t, read(t, path), "theirs")
	files, err := os.ReadDir(filepath.Dir(path))
	assert.NilError(t, err)
	assert.Equal(t, len(files), 1)
}
