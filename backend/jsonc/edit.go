package jsonc

import (
	"bytes"
	"encoding/json"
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
	if len(rest) > 0 && v.Value.Kind() != 'n' {
		if v.Value.Kind() != '{' {
			return errorAt(d.text, v.StartOffset, fmt.Sprintf("expected an object, to hold %q", rest[0]))
		}
		return d.insert(v, &rest[0], nest(rest[1:], value))
	}
	text, err := d.render(nest(rest, value), d.indentAt(v.StartOffset), !d.isOneLine())
	if err != nil {
		return err
	}
	var elements []json.RawMessage
	if v.Value.Kind() == '[' && hasComments(v) && json.Unmarshal([]byte(text), &elements) == nil {
		return d.editList(path, elements)
	}
	return d.load(splice(d.text, v.StartOffset, v.EndOffset, text))
}

func nest(path []string, value any) any {
	for _, key := range slices.Backward(path) {
		value = map[string]any{key: value}
	}
	return value
}

// editList brings a list to the wanted elements one at a time, so that its comments stay.
func (d *Document) editList(path []string, wanted []json.RawMessage) error {
	for i := 0; i < len(itemsOf(d.Find(path))); {
		list := d.Find(path)
		if v := itemsOf(list)[i].value; len(wanted) > 0 && bytes.Equal(d.text[v.StartOffset:v.EndOffset], wanted[0]) {
			i, wanted = i+1, wanted[1:]
		} else if err := d.remove(list, i); err != nil {
			return err
		}
	}
	for _, element := range wanted {
		if err := d.insert(d.Find(path), nil, element); err != nil {
			return err
		}
	}
	return nil
}

// insert adds a last item, after any comments that end the object or list. Only an object's item has a key.
func (d *Document) insert(parent *hujson.Value, key *string, value any) error {
	closing := parent.EndOffset - 1
	at := len(bytes.TrimRight(d.text[:closing], blanks))
	lineBreak := bytes.IndexAny(d.text[at:closing], "\r\n")
	outer := d.indentAt(parent.StartOffset)
	indent, multiline := outer+d.indentUnit(), !d.isOneLine()
	var last *item
	if items := itemsOf(parent); len(items) > 0 {
		last, multiline = &items[len(items)-1], false
		if bytes.Contains(last.first.BeforeExtra, []byte("\n")) {
			indent, multiline = d.indentAt(last.first.StartOffset), true
		}
	}
	if inLineComment := !isBlank(bytes.TrimRight(closingExtra(parent), blanks)); inLineComment {
		multiline = true
	}

	text, err := d.render(value, indent, multiline)
	if err != nil {
		return err
	}
	space := " "
	if !multiline && (last == nil || len(last.value.BeforeExtra) == 0) {
		space = ""
	}
	if key != nil {
		text = hujson.Value{Value: hujson.String(*key)}.String() + ":" + space + text
	}
	if multiline {
		text, at = lineEnd(d.text)+indent+text, at+max(lineBreak, 0)
	} else {
		text = space + text
	}

	switch {
	case last == nil && multiline && lineBreak < 0 && at == parent.StartOffset+1:
		return d.load(splice(d.text, at, closing, text+lineEnd(d.text)+outer))
	case last == nil:
		return d.load(splice(d.text, at, at, text))
	case last.hasComma:
		return d.load(splice(d.text, at, at, text+","))
	default:
		end := last.value.EndOffset
		return d.load(splice(splice(d.text, at, at, text), end, end, ","))
	}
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
	return d.remove(parent, i) == nil
}

// remove cuts an item and one comma. The cuts go from back to front, so that earlier offsets hold.
func (d *Document) remove(parent *hujson.Value, i int) error {
	text, items := d.text, itemsOf(parent)
	if items[i].hasComma {
		text = cutComma(text, items[i].value)
	}
	start, end := withBlanks(text, items[i])
	text = splice(text, start, end, "")
	if !items[i].hasComma && i > 0 {
		text = cutComma(text, items[i-1].value)
	}
	return d.load(text)
}

func cutComma(text []byte, after *hujson.Value) []byte {
	comma := after.EndOffset + len(after.AfterExtra)
	return splice(text, comma, comma+1, "")
}

// withBlanks returns the span of an item and of the blanks that go with it:
// those after it if the line goes on, else those before it and their line break.
func withBlanks(text []byte, it item) (start, end int) {
	start, end = it.first.StartOffset, it.value.EndOffset
	next := bytes.TrimLeft(text[end:], " \t")
	if !strings.ContainsRune("\r\n}]", rune(next[0])) {
		return start, len(text) - len(next)
	}
	before := bytes.TrimRight(it.first.BeforeExtra, " \t")
	joined := bytes.TrimSuffix(bytes.TrimSuffix(before, []byte("\n")), []byte("\r"))
	// A closing bracket must not move up into a line comment.
	if next[0] == '\r' || next[0] == '\n' || isBlank(joined) {
		before = joined
	}
	return start - len(it.first.BeforeExtra) + len(before), end
}

func splice(text []byte, start, end int, with string) []byte {
	return slices.Concat(text[:start], []byte(with), text[end:])
}
