package state

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// ErrClaimed means that another process, or another goroutine, holds the claim.
var ErrClaimed = errors.New("it is in use")

// Claim is a lock file that has one holder at a time. The system unlocks it however that process
// ends, so a claim that is held proves that its holder is alive.
//
// Claims are taken, tested and released under the folder's lock, so that nobody
// locks a file that somebody else is removing.
type Claim struct {
	dir  Dir
	lock *flock.Flock
}

// Claim takes the claim at path, or returns [ErrClaimed].
func (d Dir) Claim(path string) (*Claim, error) {
	c := &Claim{dir: d, lock: flock.New(path)}
	if err := d.Locked(c.take); err != nil {
		return nil, err
	}
	return c, nil
}

// AwaitClaim is [Dir.Claim], but waits for the holder to finish.
func (d Dir) AwaitClaim(ctx context.Context, path string) (*Claim, error) {
	for {
		if c, err := d.Claim(path); !errors.Is(err, ErrClaimed) {
			return c, err
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(25 * time.Millisecond):
		}
	}
}

// Claimed reports whether the claim at path is held, and is true when in doubt.
// It removes the file that a dead holder has left.
func (d Dir) Claimed(path string) bool {
	c := &Claim{dir: d, lock: flock.New(path)}
	held := true
	_ = d.Locked(func() error {
		if held = c.take() != nil; held {
			return nil
		}
		return c.drop()
	})
	return held
}

// Release gives up the claim and removes its file.
func (c *Claim) Release() {
	_ = c.dir.Locked(c.drop)
	_ = c.lock.Unlock() // Even if the folder could not be locked.
}

func (c *Claim) take() error {
	if err := os.MkdirAll(filepath.Dir(c.lock.Path()), 0o700); err != nil {
		return err
	}
	if got, err := c.lock.TryLock(); got || err != nil {
		return err
	}
	return ErrClaimed
}

func (c *Claim) drop() error { return errors.Join(c.lock.Unlock(), os.Remove(c.lock.Path())) }
