package harness

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"gotest.tools/v3/assert"
)

// OwnDaemon is an engine that belongs to one test, which may therefore restart it.
type OwnDaemon struct {
	*Daemon
	// Busybox is the name of that image on this engine.
	Busybox string

	t testing.TB
}

// OwnEngine starts an engine that ends with the test.
func OwnEngine(t testing.TB) *OwnDaemon {
	t.Helper()
	d, err := startPrivate(t.Cleanup)
	if errors.Is(err, errNoEngine) {
		Skip(t, "an engine of the test's own needs Linux, root and dockerd")
	}
	assert.NilError(t, err)
	image, err := Busybox.provide(d)
	assert.NilError(t, err)
	return &OwnDaemon{Daemon: d, Busybox: image, t: t}
}

// Restart stops the engine as its service would, and returns when it answers again.
func (d *OwnDaemon) Restart() {
	d.t.Helper()
	pid := func() string {
		text, _ := os.ReadFile(filepath.Join(filepath.Dir(d.Socket), "pid")) // It is missing in between.
		return string(text)
	}
	before := pid()
	_, err := fmt.Fprintln(d.lifeline)
	assert.NilError(d.t, err)
	Eventually(d.t, "a new dockerd", func() bool { now := pid(); return now != before && now != "" })
	Eventually(d.t, "the engine to answer", func() bool {
		_, err := d.Ping(d.t.Context())
		return err == nil
	})
}

// SmallDisk mounts a file system of 1 MB on a new folder. Fill leaves no byte of it free, until free is called.
func SmallDisk(t testing.TB, folder string) (fill func() (free func())) {
	t.Helper()
	assert.NilError(t, os.MkdirAll(folder, 0o700))
	if out, err := exec.Command("mount", "-t", "tmpfs", "-o", "size=1m,mode=700", "tmpfs", folder).CombinedOutput(); err != nil {
		Skip(t, "a small disk needs Linux and root: %s", out)
	}
	t.Cleanup(func() { assert.Check(t, exec.Command("umount", "--lazy", folder).Run()) })
	return func() func() {
		ballast := filepath.Join(folder, "ballast")
		assert.ErrorIs(t, os.WriteFile(ballast, make([]byte, 1<<20), 0o600), syscall.ENOSPC)
		return func() { assert.NilError(t, os.Remove(ballast)) }
	}
}
