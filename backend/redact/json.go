package redact

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
)

// keyedByUser are the objects of an inspect document whose keys are names that
// the user chose for things, and so say nothing about their values.
const keyedByUser = " networks endpointsconfig volumes tmpfs mounts ports "

// JSON masks a document. The result is compact, valid and in the same order.
// Fields with secret names lose their strings and numbers, arrays of strings are
// read as command lines or, under "env", as variables, and all else as Text.
func (m *Masker) JSON(doc []byte) ([]byte, error) {
	var compact bytes.Buffer
	if err := json.Compact(&compact, doc); err != nil {
		return nil, fmt.Errorf("cannot mask invalid JSON: %w", err)
	}
	if m == nil {
		return compact.Bytes(), nil
	}
	w := walker{masker: m, lines: Lines{masker: m}, rest: peek(compact.Bytes()), out: make([]byte, 0, compact.Len())}
	w.value("", public)
	return w.out, nil
}

// walker rewrites a document that is known to be compact and valid, and
// therefore not too deep. It copies all that it leaves alone byte for byte.
type walker struct {
	masker  *Masker
	lines   Lines
	rest    string
	out     []byte
	program string // inspect gives the program in Path, apart from its Args
}

func (w *walker) take(n int) string {
	s := w.rest[:n]
	w.rest = w.rest[n:]
	return s
}

func (w *walker) copy(n int) { w.out = append(w.out, w.take(n)...) }

func (w *walker) value(field string, k kind) {
	switch w.rest[0] {
	case '{':
		w.object(field, k)
	case '[':
		w.array(field, k)
	case '"':
		text := w.text(func(s string) string { return w.named(k, s) })
		if field == "Path" {
			w.program = text
		}
	default:
		n := skip(w.rest, 0, func(c byte) bool { return !oneOf(c, ",]}") })
		if harmless(k, w.rest[:n]) || k != password && !all(w.rest[:n], isDigit) {
			w.copy(n)
		} else {
			w.take(n)
			w.out = append(w.out, `"`+Mask+`"`...)
		}
	}
}

func (w *walker) object(field string, inherited kind) {
	byUser := listed(keyedByUser, field)
	announced := public
	for w.copy(1); w.rest[0] != '}'; w.comma() {
		name := w.text(w.plain)
		w.copy(1)
		k := classify(name)
		switch {
		case byUser || strings.HasPrefix(name, "/"):
			k = public
		case strings.EqualFold(name, "value"):
			k = max(announced, inherited)
		case k == public && inherited != public && !listed(aboutSecret, name) &&
			(inherited != doubtful || strings.EqualFold(field, "secrets")):
			k = inherited
		}
		if w.rest[0] == '"' && listed(" name key ", name) {
			announced = classify(w.rest[1:skip(w.rest, 1, isWord)])
		}
		w.value(name, k)
	}
	w.copy(1)
}

func (w *walker) array(field string, k kind) {
	var cmd commandLine
	if field == "Args" {
		cmd.next(w.program)
	}
	env := listed(" env environment ", field)
	for w.copy(1); w.rest[0] != ']'; w.comma() {
		switch {
		case w.rest[0] != '"' || k != public:
			w.value("", k)
		case env:
			w.text(func(s string) string { return w.masker.Env([]string{s})[0] })
		default:
			w.text(func(s string) string { return w.masker.arg(&cmd, s) })
		}
	}
	w.copy(1)
}

func (w *walker) comma() {
	if w.rest[0] == ',' {
		w.copy(1)
	}
}

func (w *walker) named(k kind, s string) string {
	if k == public {
		return w.plain(s)
	}
	return w.masker.named(k, s)
}

// plain is Text without its allocations, for the hundreds of short strings.
func (w *walker) plain(s string) string {
	if strings.Contains(s, "\n") {
		return w.masker.Text(s)
	}
	w.lines.state = state{}
	return peek(w.lines.Mask(view(s)))
}

// text rewrites the next string through mask, and returns what it was.
func (w *walker) text(mask func(string) string) string {
	n := 1
	for ; w.rest[n] != '"'; n++ {
		if w.rest[n] == '\\' {
			n++
		}
	}
	raw := w.take(n + 1)
	text := raw[1:n]
	if strings.Contains(text, `\`) {
		var decoded string
		_ = json.Unmarshal(view(raw), &decoded) // The document is valid.
		text = decoded
	}
	masked := mask(text)
	if masked == text {
		w.out = append(w.out, raw...)
		return text
	}
	buf := bytes.NewBuffer(w.out)
	enc := json.NewEncoder(buf)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(masked) //nolint:errchkjson // A string always encodes.
	w.out = bytes.TrimSuffix(buf.Bytes(), []byte{'\n'})
	return text
}
