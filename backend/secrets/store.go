// Package secrets keeps the environment and header values of hosted servers out of the
// config file, and expands the references that may stand in for them.
package secrets

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"mcpops/backend/config"
	"mcpops/backend/state"
)

const (
	fileName = "secrets.json"
	version  = 1
)

// Stored is one server's values, by the name of the variable or header.
type Stored map[string]string

type document struct {
	Version int `json:"version"`
	// Configs is by config file and then by server, so that another file
	// gets no secrets by naming a server alike.
	Configs map[string]map[string]Stored `json:"configs"`
	// Editing names, by config file, the server whose edit has begun and not ended.
	Editing map[string]string `json:"editing,omitempty"`
}

func parse(path string, data []byte) (*document, error) {
	doc := &document{Version: version, Configs: map[string]map[string]Stored{}, Editing: map[string]string{}}
	if data == nil {
		return doc, nil
	}
	// The decoder's own message may quote a secret.
	err := json.Unmarshal(data, doc)
	if doc.Version != version {
		return nil, fmt.Errorf("%s: this MCP Ops reads version %d, not %d: upgrade it", path, version, doc.Version)
	}
	if err != nil || doc.Configs == nil || doc.Editing == nil {
		return nil, fmt.Errorf("%s is damaged: restore it, or remove it and give the values again with `docker mcpops server update`", path)
	}
	return doc, nil
}

// keyOf names a config file the same way however it is reached. The default
// one has no folder in its name, so that the state folder can be moved.
func keyOf(dir state.Dir, file *config.File) string {
	const standard = "config.json"
	if file.Path() == config.DefaultPath(dir) {
		return standard
	}
	if path := realPath(file.Path()); path != realPath(config.DefaultPath(dir)) {
		return path
	}
	return standard
}

func realPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	// The file is about to be created.
	if folder, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
		return filepath.Join(folder, filepath.Base(path))
	}
	return path
}

func load(dir state.Dir) (*document, error) {
	path := dir.Path(fileName)
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return parse(path, data)
}

// Read returns what is stored for a server.
func Read(dir state.Dir, file *config.File, name string) (Stored, error) {
	doc, err := load(dir)
	if err != nil {
		return nil, err
	}
	return doc.Configs[keyOf(dir, file)][name], nil
}

// Save makes values all that is stored for a server, if the edit succeeds. New values are written
// before the config and old ones dropped after it, so that a crash leaves no name without its value.
func Save(dir state.Dir, e *config.Editor, name string, values Stored) error {
	if err := settle(dir, e.File); err != nil {
		return err
	}
	old, err := Read(dir, e.File, name)
	if err != nil || maps.Equal(old, values) {
		return err
	}
	both := Stored{}
	maps.Copy(both, old)
	maps.Copy(both, values)
	e.Before = func() error { return write(dir, e.File, name, both, true) }
	e.After = func() error { return write(dir, e.File, name, values, false) }
	e.Undo = func() error { return write(dir, e.File, name, old, false) }
	return nil
}

// Tidy drops the values that an edit of a config file left unused when it was killed.
func Tidy(dir state.Dir, file *config.File) error {
	if doc, err := load(dir); err != nil || doc.Editing[keyOf(dir, file)] == "" {
		return err
	}
	// The edit may be alive, and about to change the file.
	return dir.Locked(func() error {
		data, err := config.Read(file.Path())
		if err != nil {
			return err
		}
		if file, err = config.Parse(file.Path(), data); err != nil {
			return err
		}
		return settle(dir, file)
	})
}

// settle is [Tidy] under the lock. Other servers' values stay, used or not: the user may have commented one out.
func settle(dir state.Dir, file *config.File) error {
	doc, err := load(dir)
	key := keyOf(dir, file)
	if err != nil || doc.Editing[key] == "" {
		return err
	}
	name := doc.Editing[key]
	values, used := doc.Configs[key][name], slices.Concat(file.Servers[name].Env, file.Servers[name].Headers)
	maps.DeleteFunc(values, func(item, _ string) bool { return !slices.Contains(used, item) })
	return write(dir, file, name, values, false)
}

func write(dir state.Dir, file *config.File, name string, values Stored, editing bool) error {
	path, key := dir.Path(fileName), keyOf(dir, file)
	// A replacement keeps the mode, which a copy from a backup may have widened.
	if err := os.Chmod(path, 0o600); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return state.Replace(path, func(old []byte) ([]byte, error) {
		doc, err := parse(path, old)
		if err != nil {
			return nil, err
		}
		servers := map[string]Stored{}
		maps.Copy(servers, doc.Configs[key])
		servers[name], doc.Configs[key] = values, servers
		if len(values) == 0 {
			delete(servers, name)
		}
		if len(servers) == 0 {
			delete(doc.Configs, key)
		}
		if delete(doc.Editing, key); editing {
			doc.Editing[key] = name
		}
		data, err := json.MarshalIndent(doc, "", "  ")
		return append(data, '\n'), err
	})
}
