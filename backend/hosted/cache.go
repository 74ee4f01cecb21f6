package hosted

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"github.com/moby/sys/atomicwriter"

	"mcpops/backend/config"
	"mcpops/backend/hosts"
	"mcpops/backend/secrets"
)

const catalogSuffix = ".jsonl"

// cache is the folder of the catalogs of one config file, a file to a server. The first line of a
// file is the catalog, and each later one a definition, which start-up thus need not parse.
type cache string

func cacheOf(source *hosts.Source) cache {
	return cache(source.State.Path("catalogs", digest([]byte(source.Path))))
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}

// keyOf changes with all of a definition that the server itself can notice. No secret goes into it.
func keyOf(def config.Server) string {
	def.Description, def.Disabled, def.Tools = "", false, nil
	return digest(encode(def))
}

// settingsOf changes with the stored values that are no secrets, such as one that picks a server's tools.
func settingsOf(source *hosts.Source, file *config.File, name string) string {
	stored, _ := secrets.Read(source.State, file, name) // The start reports this.
	maps.DeleteFunc(stored, func(key, value string) bool { return len(secrets.Among(key+"="+value)) > 0 })
	if len(stored) == 0 {
		return ""
	}
	return digest(encode(stored))
}

func (c cache) path(server string) string { return filepath.Join(string(c), server+catalogSuffix) }

// read returns nil unless there is a whole catalog with that key.
func (c cache) read(server, key string) *catalog {
	data, _ := os.ReadFile(c.path(server))
	line, data, whole := bytes.Cut(data, []byte("\n"))
	var cat catalog
	if json.Unmarshal(line, &cat) != nil || cat.Key != key {
		return nil
	}
	for i := range cat.Entries {
		cat.Entries[i].Definition, data, whole = bytes.Cut(data, []byte("\n"))
	}
	if !whole {
		return nil
	}
	return &cat
}

func (c cache) write(server string, cat *catalog) error {
	data := append(encode(cat), '\n')
	for _, e := range cat.Entries {
		data = append(append(data, e.Definition...), '\n')
	}
	if old, _ := os.ReadFile(c.path(server)); bytes.Equal(old, data) {
		return nil
	}
	if err := os.MkdirAll(string(c), 0o700); err != nil {
		return err
	}
	return atomicwriter.WriteFile(c.path(server), data, 0o600)
}

// Forget drops the last known tools of a server. Running connections then end it, and list it anew if it is still offered.
func Forget(source *hosts.Source, name string) error {
	if err := os.Remove(cacheOf(source).path(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
