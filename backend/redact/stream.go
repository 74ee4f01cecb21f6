package redact

import (
	"bytes"
	"io"
	"strings"

	"mcpops/backend/plain"
)

const (
	maxPending  = 128 << 10 // of an unfinished line, before its start is passed on
	holdBack    = 8 << 10   // of such a line, since a secret may be starting there
	keptContext = 1 << 10   // of what was passed on, since it may name a secret

	// probe continues an unfinished line as a secret of any shape would.
	probe = "Xq7Zk2Vb9Xq7Zk2Vb9Xq7Zk2Vb9Xq7Zk2Vb9Xq7Z.eyJ@tcp("
)

// Stream masks what is written to it, however that is split into writes. It
// passes on whole lines, and is not safe for concurrent use.
type Stream struct {
	w     io.Writer
	lines Lines
	line  []byte // the unfinished line
	sent  int    // how much of it was passed on
	out   []byte
}

// Writer returns a Stream that writes to w, and which must be closed.
func (m *Masker) Writer(w io.Writer) *Stream {
	return &Stream{w: w, lines: Lines{masker: m}}
}

// Write implements io.Writer.
func (s *Stream) Write(p []byte) (int, error) {
	if s.lines.masker == nil {
		return s.w.Write(p)
	}
	for rest := p; len(rest) > 0; {
		part, _, ended := bytes.Cut(rest[:min(len(rest), maxPending)], []byte{'\n'})
		s.line, rest = append(s.line, part...), rest[len(part):]
		if ended {
			s.endLine()
			s.out, rest = append(s.out, '\n'), rest[1:]
		} else if len(s.line) > maxPending {
			s.release(holdBack)
			s.shrink()
		}
		if len(s.out) >= maxPending || len(rest) == 0 {
			if err := s.send(); err != nil {
				return 0, err
			}
		}
	}
	return len(p), nil
}

// Flush passes on as much of an unfinished line, such as a prompt, as cannot
// turn out to be part of a secret.
func (s *Stream) Flush() error {
	if len(s.line) > s.sent {
		s.release(0)
	}
	return s.send()
}

// Close passes on the rest. It does not close the underlying writer.
func (s *Stream) Close() error {
	if len(s.line) > 0 {
		s.endLine()
	}
	return s.send()
}

func (s *Stream) send() error {
	if len(s.out) == 0 {
		return nil
	}
	_, err := s.w.Write(s.out)
	s.out = s.out[:0]
	return err
}

func (s *Stream) endLine() {
	if s.sent == 0 {
		s.out = append(s.out, s.lines.Mask(s.line)...)
	} else {
		s.dropEscapes(len(s.line))
		s.lines.find(peek(s.line), &s.lines.state)
		s.out = appendMasked(s.out, peek(s.line), s.lines.spans, s.sent, len(s.line))
	}
	s.line, s.sent = s.line[:0], 0
}

// release passes on the unfinished line but for its last hold bytes, and stops
// before anything that more text could make a secret.
func (s *Stream) release(hold int) {
	end := s.dropEscapes(unfinishedEscape(s.line))
	line := peek(s.line[:end])
	safe := end - hold
	for _, v := range s.lines.masker.values {
		safe = min(safe, end-overlap(line, v.text))
	}
	if s.lines.state.key.phase != keyNone {
		safe = min(safe, strings.LastIndexAny(line, " \t")+1)
		if end-safe > maxPending/2 {
			safe = end - holdBack
		}
	}
	for _, text := range []string{line + probe, line} {
		st := s.lines.state
		s.lines.find(text, &st)
		for _, sp := range s.lines.spans {
			if sp.start < safe && (sp.end > safe || sp.end == end) {
				safe = sp.start
			}
		}
	}
	if safe > s.sent {
		s.out = appendMasked(s.out, line, s.lines.spans, s.sent, safe)
		s.sent = safe
	}
}

// shrink bounds the memory of an endless line, after release.
func (s *Stream) shrink() {
	if drop := s.sent - keptContext; drop > 0 {
		s.lines.find(peek(s.line[:s.sent]), &s.lines.state)
		s.line, s.sent = append(s.line[:0], s.line[drop:]...), keptContext
	}
	if len(s.line) <= maxPending {
		return
	}
	// What release still holds is one huge secret, whose middle nobody needs.
	s.line = append(s.line[:s.sent+keptContext], s.line[len(s.line)-holdBack:]...)
}

// dropEscapes cleans the unsent text before end if it has terminal escapes,
// which could split a secret, and returns the new end.
func (s *Stream) dropEscapes(end int) int {
	if end <= s.sent || bytes.IndexByte(s.line[s.sent:end], '\x1b') < 0 {
		return max(end, s.sent)
	}
	clean := plain.Append(nil, s.line[s.sent:end])
	s.line = append(s.line[:s.sent], append(clean, s.line[end:]...)...)
	return s.sent + len(clean)
}

// unfinishedEscape returns where a colour code that lacks its end starts, or len(line).
func unfinishedEscape(line []byte) int {
	i := bytes.LastIndexByte(line, '\x1b')
	if i >= 0 && len(line)-i < 64 && count(peek(line[i:]), isLetter) == 0 {
		return i
	}
	return len(line)
}

// overlap returns the length of the longest end of line that starts value.
func overlap(line, value string) int {
	for n := min(len(line), len(value)); n > 0; n-- {
		if strings.HasSuffix(line, value[:n]) {
			return n
		}
	}
	return 0
}
