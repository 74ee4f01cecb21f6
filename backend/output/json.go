package output

import (
	"fmt"
	"sort"

	"github.com/tailscale/hujson"
)

// fitJSON shortens a document's longest strings and lists, no more than it must, so that
// its shape and its small fields come through whole.
func fitJSON(doc []byte, limit int, rest string) (string, error) {
	if len(doc) <= limit {
		return string(doc), nil
	}
	root, err := hujson.Parse(doc)
	if err != nil {
		return "", err
	}
	render := func(room int) []byte { return (&shortener{room: room, rest: rest}).value(nil, root.Value, true) }
	room := sort.Search(limit, func(room int) bool { return len(render(room+1)) > limit })
	if fitted := render(room); len(fitted) <= limit {
		return string(fitted), nil
	}
	return string(hujson.String(Marker(fmt.Sprintf("%d bytes", len(doc)), rest))), nil
}

// shortener writes a document in which no string, and no list of plain values, is much longer than room.
type shortener struct {
	room int
	// rest is said once, at the first cut.
	rest string
}

func (s *shortener) marker(n int, unit string) string {
	rest := s.rest
	s.rest = ""
	return Marker(fmt.Sprintf("%d more %s", n, unit), rest)
}

func (s *shortener) value(out []byte, value hujson.ValueTrimmed, top bool) []byte {
	switch v := value.(type) {
	case *hujson.Array:
		return s.array(out, v)
	case *hujson.Object:
		return s.object(out, v, top)
	case hujson.Literal:
		// A string gets half, so that one huge item does not crowd the others out of its list.
		const shortest = 80
		if keep := max(s.room/2, shortest); v.Kind() == '"' && len(v) > keep+shortest {
			text := v.String()
			if kept := Head(text, keep); len(kept) < len(text) {
				v = hujson.String(kept + s.marker(len(text)-len(kept), "bytes"))
			}
		}
		return append(out, v...)
	}
	return out
}

func (s *shortener) array(out []byte, array *hujson.Array) []byte {
	out = append(out, '[')
	start := len(out)
	for i, item := range array.Elements {
		if i > 0 {
			out = append(out, ',')
		}
		if len(out)-start > s.room {
			out = append(out, hujson.String(s.marker(len(array.Elements)-i, "items"))...)
			break
		}
		out = s.value(out, item.Value, false)
	}
	return append(out, ']')
}

func (s *shortener) object(out []byte, object *hujson.Object, top bool) []byte {
	// A record keeps all its fields. Only what is used as a map, such as labels, has this many.
	const mostFields = 64
	out = append(out, '{')
	start := len(out)
	for i, member := range object.Members {
		if i > 0 {
			out = append(out, ',')
		}
		if len(out)-start > s.room && (i >= mostFields || !top && s.room < mostFields) {
			out = append(append(out, hujson.String(s.marker(len(object.Members)-i, "fields"))...), ":null"...)
			break
		}
		out = s.value(append(s.value(out, member.Name.Value, false), ':'), member.Value.Value, false)
	}
	return append(out, '}')
}
