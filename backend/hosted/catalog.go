package hosted

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpops/backend/config"
	"mcpops/backend/output"
	"mcpops/backend/plain"
)

// maxDefinitionBytes keeps one tool from filling an assistant's context.
const maxDefinitionBytes = 64 << 10

// Kind is one of the lists that a server has. Its value is the list's key in the protocol.
type Kind string

// The kinds.
const (
	Tools     Kind = "tools"
	Prompts   Kind = "prompts"
	Resources Kind = "resources"
	Templates Kind = "resourceTemplates"
)

// Entry is a tool, prompt, resource or template of a server.
type Entry struct {
	Kind Kind `json:"kind"`
	// Name is the server's own name or URI for it, and Exported the one that assistants see.
	Name     string `json:"name"`
	Exported string `json:"exported"`
	ReadOnly bool   `json:"readOnly,omitempty"`
	// Problem is why it cannot be offered.
	Problem string `json:"problem,omitempty"`
	// Definition is as assistants get it: on one line, under the exported name, with secrets masked.
	Definition json.RawMessage `json:"-"`
}

// catalog is all that a server has. It never changes.
type catalog struct {
	// Key and Settings tell which definition of the server this came from.
	Key      string `json:"key"`
	Settings string `json:"settings"`
	Server   string `json:"server"`
	Version  string `json:"version"`
	// HasResources is set even if none is listed, since results may link to some.
	HasResources bool    `json:"hasResources"`
	Entries      []Entry `json:"entries"`
}

// Description returns what the server says of the entry.
func (e Entry) Description() string { return objectOf(e.Definition).text("description") }

// withheld says why an entry is not offered, or is "".
func (e Entry) withheld(def config.Server, readOnly bool) string {
	switch {
	case e.Problem != "" || e.Kind != Tools:
		return e.Problem
	case def.Tools != nil && !slices.Contains(def.Tools, e.Name) && !slices.Contains(def.Tools, e.Exported):
		return "not in the server's allow-list"
	case readOnly && !e.ReadOnly:
		return "not marked read-only, and MCP Ops runs with --read-only"
	}
	return ""
}

// entriesOf checks each item of a list, since clients reject a whole list for one bad item.
func entriesOf(server string, kind Kind, items []json.RawMessage) []Entry {
	entries, seen := make([]Entry, 0, len(items)), map[string]bool{}
	for _, item := range items {
		e, err := entryOf(server, kind, item)
		if err == nil && seen[e.Exported] {
			err = errors.New("the server lists this name twice")
		}
		if err != nil {
			e.Problem, e.Definition = output.Head(plain.Line(err.Error()), 200), nil
		} else {
			seen[e.Exported] = true
		}
		entries = append(entries, e)
	}
	return entries
}

func entryOf(server string, kind Kind, item json.RawMessage) (e Entry, err error) {
	o, key := objectOf(item), "name"
	var shape any
	switch kind {
	case Tools:
		shape = &mcp.Tool{}
	case Prompts:
		shape = &mcp.Prompt{}
	case Resources:
		shape, key = &mcp.Resource{}, "uri"
	case Templates:
		shape, key = &mcp.ResourceTemplate{}, "uriTemplate"
	}
	e = Entry{Kind: kind, Name: o.text(key)}
	if e.Exported = uriPrefix(server) + e.Name; key == "name" {
		e.Exported = exportedName(server, e.Name)
	}
	if e.Name == "" || o.text("name") == "" {
		return e, errors.New("it has no name")
	}
	if len(item) > maxDefinitionBytes {
		return e, fmt.Errorf("its definition is over %d KB", maxDefinitionBytes>>10)
	}
	if err := json.Unmarshal(item, shape); err != nil {
		return e, fmt.Errorf("bad definition: %w", err)
	}
	o.dropNulls()
	if tool, ok := shape.(*mcp.Tool); ok {
		e.ReadOnly = tool.Annotations != nil && tool.Annotations.ReadOnlyHint
		if err := makePortable(o); err != nil {
			return e, err
		}
	}
	o[key] = encode(e.Exported)
	e.Definition = encode(o)
	return e, nil
}
