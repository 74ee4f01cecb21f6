// Package config reads and edits the user's settings, and the hosts file that is a subset of them.
package config

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"mcpops/backend/jsonc"
	"mcpops/backend/policy"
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

// Empty returns the settings of a user who has no file.
func Empty() *File {
	return &File{MaxOutputBytes: DefaultMaxOutputBytes}
}

// Read returns a config file's bytes.
func Read(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxFileBytes+1))
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("%s: a config file is at most %d MB", path, maxFileBytes>>20)
	}
	return data, err
}

// Parse checks the bytes of the file at path. An error gives file, line, column and cause.
func Parse(path string, data []byte) (*File, error) {
	f := Empty()
	f.path = path
	var err error
	if f.doc, err = jsonc.Parse(data); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	// The version comes first: a newer file would otherwise fail on its first new key.
	var head struct {
		Version int `json:"version"`
	}
	if f.doc.Decode(&head) == nil && (head.Version > Version || head.Version < 0) {
		return nil, f.ErrorAt(fmt.Errorf("this MCP Ops reads version %d, not %d: upgrade it", Version, head.Version), "version")
	}
	if err := f.decode(); err != nil {
		return nil, err
	}
	return f, f.validate()
}

// ErrorAt places an error at the value with those keys, or as near to it as the file goes.
func (f *File) ErrorAt(cause error, keys ...string) error {
	value := f.doc.Root()
	for _, key := range keys {
		if next := value.Find("/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(key)); next != nil {
			value = next
		}
	}
	return f.errorAtValue(value, cause)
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
