package install

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"gotest.tools/v3/assert"
)

func TestInstallReplacesAndUninstallRemoves(t *testing.T) {
	dir := t.TempDir()
	self, installed, err := Command(dir)
	assert.NilError(t, err)
	assert.Assert(t, !installed)

	assert.NilError(t, Install(dir))
	assert.NilError(t, os.WriteFile(Path(dir), []byte("an earlier version"), 0o600))
	assert.NilError(t, Install(dir))
	path, installed, err := Command(dir)
	assert.NilError(t, err)
	assert.Assert(t, installed && path == Path(dir))
	want, err := os.ReadFile(self)
	assert.NilError(t, err)
	got, err := os.ReadFile(path)
	assert.NilError(t, err)
	assert.Assert(t, bytes.Equal(got, want))
	assert.NilError(t, exec.Command(path, "-test.list=none").Run())

	for _, wasThere := range []bool{true, false} {
		removed, err := Uninstall(dir)
		assert.NilError(t, err)
		assert.Equal(t, removed, wasThere)
	}
	left, err := os.ReadDir(filepath.Dir(path))
	assert.NilError(t, err)
	assert.Equal(t, len(left), 0)
}
