package jsonc

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

const blanks = " \t\r\n"

// Set gives the member at path a value, creating the objects above it. New text
// follows the file's indentation, line ends and use of trailing commas.
func (d *Document) Set(path []string, value any) error {
	v, rest := d.descend(path)
	object, isObject := v.Value.(*hujson.Object)
	switch {
	case len(rest) == 0 || v.Value.Kind() == 'n':
		text, err := d.render(nest(rest, value), d.indentAt(v.StartOffset), !d.isOneLine())
		if err != nil {
			return err
		}
		return d.load(splice(d.text, v.StartOffset, v.EndOffset, text))
	case isObject:
		return d.insert(v, object, rest[0], nest(rest[1:], value))
	default:
		return errorAt(d.text, v.StartOffset, fmt.Sprintf("expected an object, to hold %q", rest[0]))
	}
}

func nest(path []string, value any) any {
	for _, key := range slices.Backward(path) {
		value = map[string]any{key: value}
	}
	return value
}

// insert adds a last member, after any comments that end the object.
func (d *Document) insert(v *hujson.Value, object *hujson.Object, key string, value any) error {
	closing := v.EndOffset - 1
	at := len(bytes.TrimRight(d.text[:closing], blanks))
	inLineComment := !isBlank(bytes.TrimRight(object.AfterExtra, blanks))
	lineBreak := bytes.IndexAny(d.text[at:closing], "\r\n")
	outer := d.indentAt(v.StartOffset)
	indent, multiline := outer+d.indentUnit(), !d.isOneLine()
	var last *hujson.ObjectMember
	if n := len(object.Members); n > 0 {
		last = &object.Members[n-1]
		multiline = inLineComment
		if bytes.Contains(last.Name.BeforeExtra, []byte("\n")) {
			indent, multiline = d.indentAt(last.Name.StartOffset), true
		}
	}

	rendered, err := d.render(value, indent, multiline)
	if err != nil {
		return err
	}
	space := " "
	if !multiline && (last == nil || len(last.Value.BeforeExtra) == 0) {
		space = ""
	}
	text := hujson.Value{Value: hujson.String(key)}.String() + ":" + space + rendered
	if multiline {
		text, at = lineEnd(d.text)+indent+text, at+max(lineBreak, 0)
	} else {
		text = space + text
	}

	switch {
	case last == nil && multiline && lineBreak < 0 && at == v.StartOffset+1:
		return d.load(splice(d.text, at, closing, text+lineEnd(d.text)+outer))
	case last == nil:
		return d.load(splice(d.text, at, at, text))
	case hasTrailingComma(object):
		return d.load(splice(d.text, at, at, text+","))
	default:
		end := last.Value.EndOffset
		return d.load(splice(splice(d.text, at, at, text), end, end, ","))
	}
}

// hasTrailingComma reads hujson's convention for an object with members.
func hasTrailingComma(object *hujson.Object) bool {
	return object.Members[len(object.Members)-1].Value.AfterExtra != nil
}

// Delete removes the member at path and reports whether it was there. Comments
// around it stay. An object that is left with only blanks becomes {}.
func (d *Document) Delete(path []string) bool {
	if len(path) == 0 || d.Find(path) == nil {
		return false
	}
	parent := d.Find(path[:len(path)-1])
	object, i := member(parent, path[len(path)-1])
	m := object.Members[i]
	if len(object.Members) == 1 && m.Name.BeforeExtra.IsStandard() && m.Value.AfterExtra.IsStandard() && object.AfterExtra.IsStandard() {
		return d.load(splice(d.text, parent.StartOffset, parent.EndOffset, "{}")) == nil
	}

	// Cuts go from back to front, so that earlier offsets hold.
	text := d.text
	ownsComma := i < len(object.Members)-1 || hasTrailingComma(object)
	if ownsComma {
		text = cutComma(text, m.Value)
	}
	start, end := withBlanks(text, m)
	text = splice(text, start, end, "")
	if !ownsComma && i > 0 {
		text = cutComma(text, object.Members[i-1].Value)
	}
	return d.load(text) == nil
}

func cutComma(text []byte, after hujson.Value) []byte {
	comma := after.EndOffset + len(after.AfterExtra)
	return splice(text, comma, comma+1, "")
}

// withBlanks returns the span of a member and of the blanks that go with it:
// those after it if the line goes on, else those before it and their line break.
func withBlanks(text []byte, m hujson.ObjectMember) (start, end int) {
	start, end = m.Name.StartOffset, m.Value.EndOffset
	next := bytes.TrimLeft(text[end:], " \t")
	if !strings.ContainsRune("\r\n}", rune(next[0])) {
		return start, len(text) - len(next)
	}
	before := bytes.TrimRight(m.Name.BeforeExtra, " \t")
	joined := bytes.TrimSuffix(bytes.TrimSuffix(before, []byte("\n")), []byte("\r"))
	// A brace must not move up into a line comment.
	if next[0] != '}' || isBlank(joined) {
		before = joined
	}
	return start - len(m.Name.BeforeExtra) + len(before), end
}

func splice(text []byte, start, end int, with string) []byte {
	return slices.Concat(text[:start], []byte(with), text[end:])
}
