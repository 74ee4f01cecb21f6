package assistant

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"

	"mcpops/backend/charset"
	"mcpops/backend/jsonc"
)

// tomlDocument edits the text itself, because TOML encoders drop comments and order.
type tomlDocument struct {
	file []byte // as it was read, for its byte order mark
	text string
	path []string // the servers' table, and our name in it
}

func parseTOML(data []byte, path []string) (*tomlDocument, error) {
	if !utf8.Valid(data) {
		return nil, errors.New("the file is not UTF-8, as TOML must be")
	}
	d := &tomlDocument{file: data, text: string(charset.Decode(data)), path: path}
	_, err := d.others(d.text)
	return d, err
}

// others returns all but our entry, in a form that can be compared.
func (d *tomlDocument) others(text string) (string, error) {
	var all map[string]any
	if err := toml.Unmarshal([]byte(text), &all); err != nil {
		return "", tomlError(err)
	}
	servers, isTable := all[d.path[0]].(map[string]any)
	if !isTable && all[d.path[0]] != nil {
		return "", fmt.Errorf("%s must be a table, with a table like [%s] for each server", d.path[0], strings.Join(d.path, "."))
	}
	delete(servers, d.path[1])
	if len(servers) == 0 {
		delete(all, d.path[0])
	}
	canonical, err := toml.Marshal(all)
	return string(canonical), err
}

func tomlError(err error) error {
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := syntax.Position()
		return &jsonc.Error{Line: line, Column: column, Cause: strings.TrimPrefix(syntax.Error(), "toml: ")}
	}
	return err
}

func (d *tomlDocument) entry() (*entry, error) {
	// The decoder ignores case, and would take a server named MCPOps for ours.
	if !slices.ContainsFunc(statements(d.text), func(s statement) bool { return sharedDepth(s.path, d.path) == len(d.path) }) {
		return nil, nil
	}
	var file struct {
		Servers struct {
			Ours *entry `toml:"mcpops"`
		} `toml:"mcp_servers"`
	}
	err := toml.Unmarshal([]byte(d.text), &file)
	return file.Servers.Ours, tomlError(err)
}

// accept takes an edited text, if it means the same outside our entry.
func (d *tomlDocument) accept(text string) error {
	before, _ := d.others(d.text)
	if after, err := d.others(text); err != nil || after != before {
		return fmt.Errorf("%s is written in a form that cannot be edited safely", d.path[0])
	}
	d.text = text
	return nil
}

func (d *tomlDocument) set(value any, path ...string) error {
	var line strings.Builder
	if err := toml.NewEncoder(&line).SetTablesInline(true).Encode(map[string]any{"v": value}); err != nil {
		return err
	}
	rendered := strings.TrimSpace(strings.TrimPrefix(line.String(), "v ="))
	return d.accept(setTOML(d.text, slices.Concat(d.path, path), len(d.path), rendered))
}

func (d *tomlDocument) remove() error { return d.accept(removeTOML(d.text, d.path)) }

func (d *tomlDocument) bytes() []byte { return charset.EncodeLike(d.file, []byte(d.text)) }
