package jsonc

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/tailscale/hujson"
)

// render writes a value as it should stand on a line with the given indentation.
func (d *Document) render(value any, indent string, multiline bool) (string, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if multiline {
		encoder.SetIndent(indent, d.indentUnit())
	}
	if err := encoder.Encode(value); err != nil {
		return "", err
	}
	return strings.ReplaceAll(strings.TrimSuffix(text.String(), "\n"), "\n", lineEnd(d.text)), nil
}

func lineEnd(text []byte) string {
	if first, _, found := bytes.Cut(text, []byte("\n")); found && bytes.HasSuffix(first, []byte("\r")) {
		return "\r\n"
	}
	return "\n"
}

// indentAt returns the indentation of the line that holds an offset.
func (d *Document) indentAt(offset int) string {
	line := d.text[bytes.LastIndexByte(d.text[:offset], '\n')+1 : offset]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

// indentUnit returns the indentation of the first member, or two spaces.
func (d *Document) indentUnit() string {
	if object, ok := d.root.Value.(*hujson.Object); ok && len(object.Members) > 0 {
		if indent := d.indentAt(object.Members[0].Name.StartOffset); indent != "" {
			return indent
		}
	}
	return "  "
}

// isOneLine reports whether the document has members and keeps them on one line.
func (d *Document) isOneLine() bool {
	object, ok := d.root.Value.(*hujson.Object)
	return ok && len(object.Members) > 0 && !bytes.Contains(d.text[d.root.StartOffset:d.root.EndOffset], []byte("\n"))
}
