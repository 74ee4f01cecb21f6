// Package install puts the running binary where the Docker CLI looks for plugins.
package install

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// Path returns where the plugin is, or would be, installed.
func Path(dockerConfigDir string) string {
	name := "docker-mcpops"
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return filepath.Join(dockerConfigDir, "cli-plugins", name)
}

// Command returns the absolute path by which other programs should start us:
// the installed plugin, which an upgrade replaces in place, or else the running binary.
func Command(dockerConfigDir string) (path string, installed bool, err error) {
	if path, err = filepath.Abs(Path(dockerConfigDir)); err != nil {
		return "", false, err
	}
	if _, err := os.Stat(path); err == nil {
		return path, true, nil
	}
	path, err = os.Executable()
	return path, false, err
}

// Install copies the running binary to Path in one step. Servers that are
// running the earlier copy carry on.
func Install(dockerConfigDir string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	target := Path(dockerConfigDir)
	if sameFile(self, target) {
		return nil
	}
	source, err := os.Open(self)
	if err != nil {
		return err
	}
	defer source.Close()

	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return err
	}
	// Docker takes every docker-* file here for a plugin, so this name must differ.
	temp, err := os.CreateTemp(filepath.Dir(target), ".mcpops-new-*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = io.Copy(temp, source)
	if err := errors.Join(err, temp.Chmod(0o755), temp.Sync(), temp.Close()); err != nil {
		return err
	}
	if runtime.GOOS == "windows" {
		if _, err := Uninstall(dockerConfigDir); err != nil {
			return err
		}
	}
	return os.Rename(temp.Name(), target)
}

// Uninstall removes the plugin, and reports whether it was there. Settings stay.
func Uninstall(dockerConfigDir string) (bool, error) {
	remove := os.Remove
	if runtime.GOOS == "windows" {
		remove = moveAside
	}
	err := remove(Path(dockerConfigDir))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// moveAside removes a program on Windows, which lets a running one be renamed but
// not deleted. What cannot be deleted now goes at the next install or uninstall.
func moveAside(path string) error {
	const prefix = ".mcpops-old-"
	folder := filepath.Dir(path)
	err := os.Rename(path, filepath.Join(folder, prefix+rand.Text()))
	leftovers, _ := fs.Glob(os.DirFS(folder), prefix+"*")
	for _, name := range leftovers {
		_ = os.Remove(filepath.Join(folder, name))
	}
	return err
}

// sameFile reports whether two paths lead to one file.
func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
