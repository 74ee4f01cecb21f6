package state

import (
	"context"
	"io/fs"
	"os"
	"testing"

	"gotest.tools/v3/assert"
)

func TestClaimHasOneHolder(t *testing.T) {
	dir := In(t.TempDir())
	path := dir.Path("jobs", "one")
	first, err := dir.Claim(path)
	assert.NilError(t, err)
	assert.Assert(t, dir.Claimed(path))
	_, err = dir.Claim(path)
	assert.ErrorIs(t, err, ErrClaimed)

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = dir.AwaitClaim(ended, path)
	assert.ErrorIs(t, err, context.Canceled)

	go first.Release()
	second, err := dir.AwaitClaim(t.Context(), path)
	assert.NilError(t, err)
	second.Release()
	_, err = os.Stat(path)
	assert.ErrorIs(t, err, fs.ErrNotExist)
}

func TestClaimOfADeadHolderIsCleared(t *testing.T) {
	dir := Dir(t.TempDir())
	path := dir.Path("left")
	assert.NilError(t, os.WriteFile(path, nil, 0o600))
	assert.Assert(t, !dir.Claimed(path))
	_, err := os.Stat(path)
	assert.ErrorIs(t, err, fs.ErrNotExist)
}
