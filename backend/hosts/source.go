package hosts

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/docker/cli/cli/context/store"

	"mcpops/backend/config"
	"mcpops/backend/state"
)

// Options say where the hosts come from.
type Options struct {
	// DockerDir is the Docker config folder, and Contexts its store, with the built-in default context.
	DockerDir string
	Contexts  store.Store
	// Named is the context that --context or -H picked. Only it is served.
	Named string
	// ConfigFile is from --config. It outranks MCP_DOCKER_CONFIG.
	ConfigFile string
	// Only is from --hosts.
	Only     []string
	ReadOnly bool
	// Login returns the CLI's encoded registry login for an image, or "".
	Login func(image string) (string, error)
	// Proxies returns the proxy variables that the CLI gives containers on the engine at a URL.
	Proxies func(url string) []string
}

// Source gives the hosts as they are now. It is safe for concurrent use.
type Source struct {
	Options
	// State is the state folder, and Path the config file in use.
	State state.Dir
	Path  string

	explicit bool

	mu      sync.Mutex
	set     *Set
	config  []byte
	watched watchList
}

// NewSource reads nothing yet.
func NewSource(o Options) (*Source, error) {
	// In `docker --config FILE mcpops serve` the flag is Docker's, and the file's limits would be ignored.
	if info, err := os.Stat(o.DockerDir); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("the Docker config folder %s is a file; for a hosts file, put --config after the command: serve --config FILE", o.DockerDir)
	}
	s := &Source{Options: o, State: state.In(o.DockerDir)}
	given := cmp.Or(o.ConfigFile, os.Getenv(config.EnvFile))
	// Assistants start servers with no shell to expand ~/.
	given, err := config.Empty().Resolve(given)
	if err != nil {
		return nil, err
	}
	standard, err := filepath.Abs(config.DefaultPath(s.State))
	if err != nil {
		return nil, err
	}
	s.explicit = given != ""
	s.Path, err = filepath.Abs(cmp.Or(given, standard))
	return s, err
}

// Load returns the hosts as the files stand at this moment, and the same Set for as long
// as nothing has changed. It costs one small read and a few stats, so every call can afford it.
func (s *Source) Load() (*Set, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	data, err := s.readConfig()
	if err != nil {
		return nil, err
	}
	if s.set != nil && (data == nil) == (s.config == nil) && bytes.Equal(data, s.config) && s.watched.unchanged() {
		return s.set, nil
	}
	s.set, s.config, s.watched = nil, data, nil
	file := config.Empty()
	if data != nil {
		if file, err = config.Parse(s.Path, data); err != nil {
			return nil, err
		}
	}
	s.set, err = s.build(file)
	return s.set, err
}

// readConfig returns nil for a user who has no file.
func (s *Source) readConfig() ([]byte, error) {
	data, err := config.Read(s.Path)
	if !errors.Is(err, fs.ErrNotExist) {
		return data, err
	}
	switch _, noLink := os.Lstat(s.Path); {
	case s.config != nil:
		// Editors remove a file for a moment as they save it. The defaults may allow more than it did.
		return nil, fmt.Errorf("%s has gone; put it back, or restart the assistant to use the defaults", s.Path)
	case s.explicit || noLink == nil:
		return nil, fmt.Errorf("%s: %w", s.Path, fs.ErrNotExist)
	default:
		return nil, nil
	}
}

// watchList is the files that a Set was made from, as they were just before they were read.
type watchList []watchedFile

type watchedFile struct {
	path string
	// info is nil for a file that did not exist.
	info fs.FileInfo
}

// add reports whether the file exists.
func (w *watchList) add(path string) bool {
	info, err := os.Stat(path)
	*w = append(*w, watchedFile{path, info})
	return err == nil
}

func (w *watchList) read(path string) ([]byte, error) {
	w.add(path)
	return os.ReadFile(path)
}

func (w *watchList) unchanged() bool {
	for _, was := range *w {
		now, err := os.Stat(was.path)
		if (err != nil) != (was.info == nil) {
			return false
		}
		if err == nil && (!os.SameFile(now, was.info) || !now.ModTime().Equal(was.info.ModTime()) || now.Size() != was.info.Size()) {
			return false
		}
	}
	return true
}
