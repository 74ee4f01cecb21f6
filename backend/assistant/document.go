package assistant

import (
	"path/filepath"
	"slices"

	"mcpops/backend/jsonc"
)

// entry is the part of our server's entry that we read. Whatever else it holds is the user's.
type entry struct {
	Type    string         `json:"type" toml:"type"`
	Command string         `json:"command" toml:"command"`
	Args    []string       `json:"args" toml:"args"`
	Env     map[string]any `json:"env" toml:"env"`           // VS Code allows numbers and null
	EnvVars []any          `json:"env_vars" toml:"env_vars"` // Codex allows names and tables

	Enabled  *bool `json:"enabled" toml:"enabled"`
	Disabled bool  `json:"disabled" toml:"disabled"`
}

func (e *entry) switchedOff() bool {
	return e.Disabled || e.Enabled != nil && !*e.Enabled
}

// document is a configuration file, of which only our entry can be changed.
type document interface {
	// entry returns nil if there is none.
	entry() (*entry, error)
	// set takes a path inside the entry.
	set(value any, path ...string) error
	remove() error
	bytes() []byte
}

func (c Client) parse(data []byte) (document, error) {
	path := []string{c.serversKey, EntryName}
	if filepath.Ext(c.file) == ".toml" {
		return parseTOML(data, path)
	}
	doc, err := jsonc.ParseOrNew(data)
	return jsonDocument{doc, path}, err
}

type jsonDocument struct {
	doc  *jsonc.Document
	path []string
}

func (d jsonDocument) entry() (e *entry, err error) {
	if v := d.doc.Find(d.path); v != nil {
		err = d.doc.DecodeValue(v, &e)
	}
	return e, err
}

func (d jsonDocument) set(value any, path ...string) error {
	return d.doc.Set(slices.Concat(d.path, path), value)
}

func (d jsonDocument) remove() error {
	d.doc.Delete(d.path)
	return nil
}

func (d jsonDocument) bytes() []byte { return d.doc.Bytes() }
