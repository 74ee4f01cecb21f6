package update

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"mcpops/backend/gate"
	"mcpops/backend/state"
)

const (
	folder         = "updates"
	journalVersion = 1
	// The marks are in the names that the two containers have during an update.
	oldMark, newMark = "_mcpops-old-", "_mcpops-new-"
)

// journal is all that it takes to undo an update. It is saved before the steps that it speaks of.
type journal struct {
	Version  int       `json:"version"`
	Endpoint string    `json:"endpoint"`
	Began    time.Time `json:"began"`
	// Name is the container's own, and Token ends the two temporary ones.
	Name  string `json:"name"`
	Token string `json:"token"`

	OldID         string    `json:"oldId"`
	RestartPolicy string    `json:"restartPolicy"`
	WasRunning    bool      `json:"wasRunning"`
	StartedAt     time.Time `json:"startedAt"`

	// NewID is saved before the old container is touched.
	NewID string `json:"newId"`
	// Stopping says that the old container may have been told to stop.
	Stopping bool `json:"stopping"`
	// Proven says that the new container stays, and only the old one is left to remove.
	Proven bool `json:"proven"`
}

func (j *journal) oldName() string { return j.Name + oldMark + j.Token }
func (j *journal) newName() string { return j.Name + newMark + j.Token }

// restarts reports whether the engine would start the old container by itself.
func (j *journal) restarts() bool { return j.RestartPolicy != "" && j.RestartPolicy != "no" }

// SetAside reports whether a name is one that an update gives a container for the time being.
func SetAside(name string) bool {
	return strings.Contains(name, oldMark) || strings.Contains(name, newMark)
}

// Unfinished returns the ids of the containers that this user's updates on a host still need.
func Unfinished(t *gate.Target) (ids []string) {
	for _, j := range journals(t) {
		ids = append(ids, j.OldID, j.NewID)
	}
	return ids
}

// journals returns a host's updates, running or interrupted. With none, it costs one look at a folder.
func journals(t *gate.Target) (found []*journal) {
	entries, _ := os.ReadDir(t.State().Path(folder)) // It is missing until the first update.
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), ".json") {
			continue
		}
		if j, _ := load(t.State().Path(folder, entry.Name())); j != nil && j.Endpoint == t.Host.Endpoint.ID() {
			found = append(found, j)
		}
	}
	return found
}

// load returns nil if there is no journal.
func load(path string) (*journal, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var j journal
	if json.Unmarshal(data, &j) != nil || j.Version != journalVersion || j.OldID == "" {
		return nil, fmt.Errorf("%s records an unfinished update, but is damaged or from a newer MCP Ops; the user can check the container, then delete the file", path)
	}
	return &j, nil
}

var errBusy = errors.New("another call is updating it now; wait for that to end")

// claim is the sole right to update one name on one host. The system ends it with its process,
// so a journal that can be claimed is one whose update has died.
type claim struct {
	held *state.Claim
	path string
}

func claimName(t *gate.Target, name string) (*claim, error) {
	sum := sha256.Sum256([]byte(t.Host.Endpoint.ID() + "\n" + name))
	base := t.State().Path(folder, fmt.Sprintf("%x", sum[:12]))
	held, err := t.State().Claim(base + ".lock")
	if errors.Is(err, state.ErrClaimed) {
		err = fmt.Errorf("%s: %w", name, errBusy)
	}
	return &claim{held: held, path: base + ".json"}, err
}

func (c *claim) release() { c.held.Release() }

func (c *claim) save(j *journal) error {
	return state.Replace(c.path, func([]byte) ([]byte, error) { return json.Marshal(j) })
}

func (c *claim) forget() error { return os.Remove(c.path) }
