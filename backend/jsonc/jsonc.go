// Package jsonc reads and edits JSON as people save it: with comments, trailing
// commas, CRLF line ends and a byte order mark. An edit changes only the bytes
// of the member that it names.
package jsonc

import (
	"bytes"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/tailscale/hujson"

	"mcpops/backend/charset"
)

// Error is a fault at a place in the text. Lines and columns count characters from 1.
type Error struct {
	Line, Column int
	Cause        string
}

func (e *Error) Error() string {
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Cause)
}

// Document is a parsed file. Set and Delete invalidate the values that it returned before.
type Document struct {
	file []byte // as it was read, for its encoding
	text []byte // UTF-8
	root hujson.Value
}

// Parse reads a file. Bad syntax, a duplicate key, too deep a nesting and a file without a value give an *Error.
func Parse(file []byte) (*Document, error) {
	d := &Document{file: file}
	if err := d.load(charset.Decode(file)); err != nil {
		return nil, err
	}
	return d, nil
}

// ParseOrNew is Parse, except that a file with nothing but blanks and comments gets an empty object.
func ParseOrNew(file []byte) (*Document, error) {
	text := charset.Decode(file)
	if eol := []byte(lineEnd(text)); isBlank(slices.Concat(text, eol)) {
		if len(text) > 0 && !bytes.HasSuffix(text, eol) {
			text = slices.Concat(text, eol)
		}
		text = slices.Concat(text, []byte("{}"), eol)
	}
	d := &Document{file: file}
	if err := d.load(text); err != nil {
		return nil, err
	}
	return d, nil
}

// load makes text the document's content, if it is valid.
func (d *Document) load(text []byte) error {
	root, err := parse(text)
	if err != nil {
		return err
	}
	d.text, d.root = text, root
	return nil
}

// Find returns the value at a path of object keys, or nil.
func (d *Document) Find(path []string) *hujson.Value {
	v, rest := d.descend(path)
	if len(rest) > 0 {
		return nil
	}
	return v
}

// descend follows path as far as it exists, and returns the keys that are left.
func (d *Document) descend(path []string) (v *hujson.Value, rest []string) {
	v = &d.root
	for n, key := range path {
		object, i := member(v, key)
		if i < 0 {
			return v, path[n:]
		}
		v = &object.Members[i].Value
	}
	return v, nil
}

// member returns v as an object and the index of key in it, or -1.
func member(v *hujson.Value, key string) (*hujson.Object, int) {
	object, ok := v.Value.(*hujson.Object)
	if !ok {
		return nil, -1
	}
	return object, slices.IndexFunc(object.Members, func(m hujson.ObjectMember) bool { return name(m) == key })
}

func name(m hujson.ObjectMember) string {
	literal, _ := m.Name.Value.(hujson.Literal)
	return literal.String()
}

// ErrorAt places a cause at the value at path, or as near to it as the document goes.
func (d *Document) ErrorAt(path []string, cause string) *Error {
	v, _ := d.descend(path)
	return errorAt(d.text, v.StartOffset, cause)
}

func position(text []byte, offset int) (line, column int) {
	before := text[:min(max(offset, 0), len(text))]
	return 1 + bytes.Count(before, []byte("\n")), 1 + utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:])
}

func errorAt(text []byte, offset int, cause string) *Error {
	line, column := position(text, offset)
	return &Error{Line: line, Column: column, Cause: cause}
}

// Bytes returns the file, in the encoding that it came in.
func (d *Document) Bytes() []byte { return charset.EncodeLike(d.file, d.text) }
