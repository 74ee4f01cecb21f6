package harness

import (
	"bytes"
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"gotest.tools/v3/assert"
)

// Image is a public image, and the way to build a stand-in for it from local
// packages where no registry is reachable.
type Image struct {
	// Public is the image to pull.
	Public string
	// Script, in rootfs/, writes the stand-in's root filesystem to stdout as a tar archive.
	Script string
	// Changes are the stand-in's Dockerfile instructions.
	Changes []string

	once sync.Once
	ref  string
	err  error
}

// Busybox is the image of a container that names no other.
var Busybox = &Image{Public: "busybox:1.37", Script: "busybox.sh", Changes: []string{`CMD ["sh"]`}}

//go:embed rootfs
var rootfs embed.FS

// Ref puts the image on the engine and returns its name there.
func (i *Image) Ref(t testing.TB) string {
	t.Helper()
	engine := Engine(t)
	i.once.Do(func() { i.ref, i.err = i.provide(engine) })
	assert.NilError(t, i.err)
	return i.ref
}

func (i *Image) provide(engine *Daemon) (string, error) {
	script, err := rootfs.ReadFile("rootfs/" + i.Script)
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256(fmt.Append(script, i.Changes))
	version := fmt.Sprintf("%x", sum[:4])
	// A stand-in never takes the public name, which the engine's owner may rely on.
	standIn := Label + "-" + version + "/" + i.Public

	for _, ref := range []string{i.Public, standIn} {
		if _, err := engine.ImageInspect(context.Background(), ref); err == nil {
			return ref, nil
		}
	}
	pullErr := engine.cli("pull", i.Public)
	if pullErr == nil {
		return i.Public, nil
	}
	archive, err := cachedRoot(i.Script+"-"+version+".tar", script)
	if err != nil {
		return "", errors.Join(pullErr, err)
	}
	args := []string{"import", "--change", "LABEL " + Label + "=image"}
	for _, change := range i.Changes {
		args = append(args, "--change", change)
	}
	return standIn, engine.cli(append(args, archive, standIn)...)
}

func (d *Daemon) cli(args ...string) error {
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	global := []string{"--config", filepath.Join(run.dir, "docker"), "--host", d.URL}
	if out, err := exec.CommandContext(ctx, "docker", append(global, args...)...).CombinedOutput(); err != nil {
		return fmt.Errorf("docker %s: %w: %s", args[0], err, out)
	}
	return nil
}

// cachedRoot returns the archive that script writes, kept in the user's cache folder.
func cachedRoot(name string, script []byte) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	path := filepath.Join(cache, Label, name)
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	partial, err := os.CreateTemp(filepath.Dir(path), "partial")
	if err != nil {
		return "", err
	}
	defer os.Remove(partial.Name())
	defer partial.Close()

	var stderr bytes.Buffer
	cmd := exec.Command("sh", "-c", string(script))
	cmd.Stdout, cmd.Stderr = partial, &stderr
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("building %s: %w: %s", name, err, &stderr)
	}
	return path, os.Rename(partial.Name(), path)
}
