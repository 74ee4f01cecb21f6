package policy

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Folder is an absolute, clean path on a host, with forward slashes.
type Folder string

// CleanPath returns the one spelling of a path on a host. It refuses .., whose meaning depends on links.
func CleanPath(s string) (string, error) {
	slashed := filepath.ToSlash(s)
	if !path.IsAbs(slashed) && !filepath.IsAbs(s) || strings.Contains(slashed, `\`) || slices.Contains(strings.Split(slashed, "/"), "..") {
		return "", fmt.Errorf("%.200q must be an absolute path on the host, without ~ or .. in it", s)
	}
	return path.Clean(slashed), nil
}

// ParseFolder refuses a folder that would give away the whole host.
func ParseFolder(s string) (Folder, error) {
	clean, err := CleanPath(s)
	if err == nil && EscapingMount(clean, "") {
		return "", fmt.Errorf("a mount of %s is as good as root on the host: give a folder that holds only data", clean)
	}
	return Folder(clean), err
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (f *Folder) UnmarshalText(text []byte) (err error) {
	*f, err = ParseFolder(string(text))
	return err
}

// Holds reports whether a clean path is the folder, or below it.
func (f Folder) Holds(p string) bool {
	return strings.HasPrefix(p+"/", strings.TrimSuffix(string(f), "/")+"/")
}

// OnHost returns the clean path of a mount's source. Docker Desktop shows the host's files under /host_mnt.
func OnHost(source string) string { return path.Clean("/" + strings.TrimPrefix(source, "/host_mnt")) }
