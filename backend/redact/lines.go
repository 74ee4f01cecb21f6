package redact

import (
	"slices"
	"strings"

	"mcpops/backend/plain"
)

// Lines masks a text one line at a time, and remembers what spans lines: a
// private key or a YAML block. It is not safe for concurrent use.
type Lines struct {
	masker *Masker
	state  state
	spans  []span
	out    [2][]byte
	clean  []byte
}

// state is what a line tells about the lines after it.
type state struct {
	key      keyState
	block    int  // the least indentation of the open secret YAML block, or 0
	announce kind // `name: DB_PASSWORD` was seen, so `value:` is a secret
	// callOpened is set by a line that ends in a bracket, and callNamed by a secret's name on the next.
	callOpened bool
	callNamed  kind
}

// span is the range of a secret in a line.
type span struct{ start, end int }

// Lines returns a line masker for text that may start anywhere, even inside a
// private key, as the tail of a log does.
func (m *Masker) Lines() *Lines {
	return &Lines{masker: m, state: state{key: keyState{phase: keyUnknown}}}
}

// Mask masks the next line, given without its newline. The result is line
// itself or is valid until the next call.
func (l *Lines) Mask(line []byte) []byte {
	if l.masker == nil {
		return line
	}
	before := l.state
	if strings.IndexByte(peek(line), '\x1b') >= 0 {
		// Colour codes can split a secret or part it from its name.
		l.clean = plain.Append(l.clean[:0], line)
		if l.find(peek(l.clean), &l.state) {
			line = l.clean
		} else if ignored := before; !l.find(peek(line), &ignored) {
			return line
		}
	} else if !l.find(peek(line), &l.state) {
		return line
	}
	// A mask changes the context of its neighbours. Going on until nothing more
	// is found makes a later pass over the result a no-op.
	const maxPasses = 8
	for pass := range maxPasses {
		out := &l.out[pass%2]
		*out = appendMasked((*out)[:0], peek(line), l.spans, 0, len(line))
		line = *out
		again := before
		more := l.find(peek(line), &again)
		if again.key.phase == keyOpen && l.state.key.phase != keyOpen {
			l.state.key = again.key // The BEGIN line was joined to a secret.
		}
		if !more {
			break
		}
	}
	return line
}

// find sets l.spans to the secrets of line, in order, and advances st.
func (l *Lines) find(line string, st *state) bool {
	s := scanner{line: strings.TrimSuffix(line, "\r"), state: *st, spans: l.spans[:0]}
	s.scan()
	for _, v := range l.masker.candidates(s.line) {
		s.findValue(v)
	}
	*st, l.spans = s.state, merge(s.spans)
	return len(l.spans) > 0
}

// merge sorts spans and joins those that touch.
func merge(spans []span) []span {
	if len(spans) < 2 {
		return spans
	}
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	out := spans[:1]
	for _, s := range spans[1:] {
		if last := &out[len(out)-1]; s.start <= last.end {
			last.end = max(last.end, s.end)
		} else {
			out = append(out, s)
		}
	}
	return out
}

// appendMasked appends line[from:to] with its spans replaced.
func appendMasked(dst []byte, line string, spans []span, from, to int) []byte {
	for _, s := range spans {
		if s.end > from && s.start < to {
			dst = append(append(dst, line[from:max(from, s.start)]...), Mask...)
			from = min(s.end, to)
		}
	}
	return append(dst, line[from:to]...)
}
