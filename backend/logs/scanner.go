package logs

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"time"

	"mcpops/backend/plain"
	"mcpops/backend/redact"
)

const (
	// MaxLine is how much of one line is kept, masked and searched.
	MaxLine = 1 << 20
	// cutMargin is dropped from the end of a line that was cut before masking,
	// since half of a secret is no longer recognised.
	cutMargin = 4 << 10
)

// Line is one line of a log.
type Line struct {
	Time   time.Time // UTC
	Stderr bool
	// Text is masked and has no escapes or newline. It is valid until the next Scan.
	Text []byte
	// Overwritten holds the earlier states of a line that carriage returns redrew,
	// each like Text and followed by a newline.
	Overwritten []byte
	// Dropped counts the bytes at the end of the line that were not kept.
	Dropped int
	// MayBeFragment marks a line whose start a Window.Tail may have cut off, and
	// with it the name of a secret. Ask for more lines than needed, and leave
	// these out unless Entries shows that the whole log came.
	MayBeFragment bool
}

// Scanner reads the Engine's log stream line by line, in bounded memory. It
// returns each line as soon as it is complete, so it can follow a log.
type Scanner struct {
	pieces  pieceReader
	masker  *redact.Masker
	streams [2]stream // stdout, stderr
	held    *piece    // read, but an unfinished line had to be returned first
	entries int
	first   time.Time
	clean   []byte
	line    Line
	err     error

	overwritten []byte
}

// stream is the state of stdout or of stderr, whose pieces interleave.
type stream struct {
	lines   *redact.Lines
	open    bool // a line is unfinished
	split   bool // and its last piece was a full one
	time    time.Time
	text    []byte
	dropped int
	started bool
}

// NewScanner reads the body of /logs, which must have timestamps on.
func NewScanner(body io.Reader, tty bool, masker *redact.Masker) *Scanner {
	return &Scanner{
		pieces:  pieceReader{r: bufio.NewReaderSize(body, bufferSize), tty: tty},
		masker:  masker,
		streams: [2]stream{{lines: masker.Lines()}, {lines: masker.Lines()}},
	}
}

// Line returns the line that Scan found.
func (s *Scanner) Line() Line { return s.line }

// Entries counts what was read as the Engine counts for Window.Tail: each piece
// of a split line is one.
func (s *Scanner) Entries() int { return s.entries }

// Err returns what ended the stream early, if anything did.
func (s *Scanner) Err() error {
	if errors.Is(s.err, io.EOF) {
		return nil
	}
	return s.err
}

// Scan advances to the next line, and reports whether there is one.
func (s *Scanner) Scan() bool {
	for s.err == nil {
		var p piece
		if s.held != nil {
			p, s.held = *s.held, nil
		} else if p, s.err = s.read(); s.err != nil {
			break
		}
		if s.add(p) {
			return true
		}
	}
	next := &s.streams[0]
	if other := &s.streams[1]; other.open && (!next.open || other.time.Before(next.time)) {
		next = other
	}
	if !next.open {
		return false
	}
	s.finish(next, next.text, s.Err() != nil && next.split)
	return true
}

func (s *Scanner) read() (piece, error) {
	p, err := s.pieces.next()
	if p.stamped {
		if s.entries++; s.entries == 1 {
			s.first = p.time
		}
	}
	return p, err
}

// add takes a piece, and reports whether that finished a line.
func (s *Scanner) add(p piece) bool {
	st := &s.streams[0]
	if p.stderr {
		st = &s.streams[1]
	}
	if st.open && p.stamped && !st.split && !p.time.Equal(st.time) {
		// The container stopped in mid-line, and this is from its next run.
		held := p
		s.held = &held
		s.finish(st, st.text, false)
		return true
	}
	text, ended := bytes.CutSuffix(p.text, []byte{'\n'})
	if !st.open {
		if p.stamped {
			st.time = p.time
		}
		if ended {
			s.finish(st, text, false)
			return true
		}
	}
	room := min(len(text), MaxLine-len(st.text))
	st.text, st.dropped = append(st.text, text[:room]...), st.dropped+len(text)-room
	st.open, st.split = true, len(text) >= splitAt
	if ended {
		s.finish(st, st.text, false)
	}
	return ended
}

func (s *Scanner) finish(st *stream, text []byte, broken bool) {
	s.overwritten = s.overwritten[:0]
	if text = bytes.TrimSuffix(text, []byte{'\r'}); plain.IsClean(text) {
		text = st.lines.Mask(text)
	} else {
		text = s.lastState(st, text)
	}
	if broken || st.dropped > 0 {
		keep := boundary(text, max(0, len(text)-cutMargin))
		text, st.dropped = text[:keep], st.dropped+len(text)-keep
		st.lines = s.masker.Lines() // A private key may have begun in what was dropped.
	}
	s.line = Line{
		Time: st.time, Stderr: st == &s.streams[1], Text: text, Overwritten: s.overwritten, Dropped: st.dropped,
		// The pieces of a line all have the time of the first.
		MayBeFragment: !st.started && !st.time.After(s.first),
	}
	st.open, st.started, st.text, st.dropped = false, true, st.text[:0], 0
}
