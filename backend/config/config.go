// Package config reads and edits the user's settings, and the hosts file that is a subset of them.
package config

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"mcpops/backend/jsonc"
	"mcpops/backend/policy"
	"mcpops/backend/state"
)

const (
	// Version is the newest format that this build reads, and the one that it writes.
	Version = 1
	// EnvFile names the variable that replaces the default file, as --config does.
	EnvFile = "MCP_DOCKER_CONFIG"
	// DefaultMaxOutputBytes bounds a tool's result unless the file says otherwise.
	DefaultMaxOutputBytes = 32 << 10

	maxFileBytes = 4 << 20
)

// File is a valid config file.
type File struct {
	Version        int               `json:"version"`
	DefaultHost    string            `json:"defaultHost"`
	MaxOutputBytes int               `json:"maxOutputBytes"`
	Hosts          map[string]Host   `json:"hosts"`
	Servers        map[string]Server `json:"servers"`
	NPM            NPM               `json:"npm"`

	path string
	doc  *jsonc.Document
}

// Host is a host given by URL or, without one, the settings of the context of that name.
type Host struct {
	URL            string `json:"url"`
	IdentityFile   string `json:"identityFile"`
	DockerCommand  string `json:"dockerCommand"`
	CA             string `json:"ca"`
	Cert           string `json:"cert"`
	Key            string `json:"key"`
	TimeoutSeconds int    `json:"timeoutSeconds"`

	ReadOnly bool             `json:"readOnly"`
	Access   *policy.Access   `json:"access"`
	Protect  []policy.Pattern `json:"protect"`
	ShellIn  []policy.Pattern `json:"shellIn"`
	Confirm  bool             `json:"confirm"`

	AllowBinds []policy.Folder `json:"allowBinds"`
}

// Level returns the access that the user chose, if any. Of two that disagree, the lower holds.
func (h Host) Level() (level policy.Access, chosen bool) {
	switch {
	case h.Access != nil && h.ReadOnly:
		return min(*h.Access, policy.Read), true
	case h.Access != nil:
		return *h.Access, true
	default:
		return policy.Read, h.ReadOnly
	}
}

// DefaultPath returns the file that is used unless the user names another.
func DefaultPath(dir state.Dir) string { return dir.Path("config.json") }

// Empty returns the settings of a user who has no file.
func Empty() *File {
	return &File{MaxOutputBytes: DefaultMaxOutputBytes}
}

// Read returns a config file's bytes, or of one that is too large enough for [Parse] to refuse it.
func Read(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, maxFileBytes+1))
}

// Parse checks the bytes of the file at path. An error gives file, line, column and cause.
func Parse(path string, data []byte) (*File, error) {
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("%s: a config file is at most %d MB", path, maxFileBytes>>20)
	}
	doc, err := jsonc.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	f := Empty()
	f.path, f.doc = path, doc
	// The version comes first: a newer file would otherwise fail on its first new key.
	var head struct {
		Version int `json:"version"`
	}
	if doc.Decode(&head) == nil && (head.Version > Version || head.Version < 0) {
		return nil, f.ErrorAt(fmt.Errorf("this MCP Ops reads version %d, not %d: upgrade it", Version, head.Version), "version")
	}
	if err := doc.DecodeStrict(f); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, f.validate()
}

// Path returns where the file is. It is "" for a user who has none.
func (f *File) Path() string { return f.path }

// ErrorAt places an error at the value with those keys, or as near to it as the file goes.
func (f *File) ErrorAt(cause error, keys ...string) error {
	return fmt.Errorf("%s: %w", f.path, f.doc.ErrorAt(keys, cause.Error()))
}

// Resolve returns the absolute form of a path in the file: ~/ is the home folder,
// and a relative path starts at the file's folder.
func (f *File) Resolve(path string) (string, error) {
	if path == "" || filepath.IsAbs(path) {
		return path, nil
	}
	if len(path) > 1 && path[0] == '~' && os.IsPathSeparator(path[1]) {
		home, err := os.UserHomeDir()
		return filepath.Join(home, path[2:]), err
	}
	if path[0] == '~' {
		return "", errors.New("only ~/ expands: give the whole path")
	}
	return filepath.Join(filepath.Dir(f.path), path), nil
}
