package logs

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"time"
)

const (
	// splitAt is where the Engine splits a long line. Each piece gets a timestamp.
	splitAt = 16 << 10
	// bufferSize holds a piece even if the Engine replaced each byte with U+FFFD.
	bufferSize = 64 << 10
	headerLen  = 8
	stampLen   = len("2006-01-02T15:04:05.000000000Z")

	stderrFrame = 2
	errorFrame  = 3
)

// piece is a line, or a part of one, as the Engine sent it.
type piece struct {
	time    time.Time
	stamped bool
	stderr  bool
	text    []byte // valid until the next read
}

// pieceReader reads the body of /logs.
type pieceReader struct {
	r      *bufio.Reader
	tty    bool
	left   int  // bytes of the current frame that are still to read
	stderr bool // of the current frame
	frame  []byte
	stamps stampParser
}

func (p *pieceReader) next() (piece, error) {
	read := p.framed
	if p.tty {
		read = p.raw
	}
	text, err := read()
	if err != nil {
		return piece{}, err
	}
	t, rest, stamped := p.stamps.cut(text)
	return piece{time: t, stamped: stamped, stderr: p.stderr, text: rest}, nil
}

// framed returns the next frame, or the next line of one that holds several.
func (p *pieceReader) framed() ([]byte, error) {
	for len(p.frame) == 0 {
		if p.left == 0 {
			if err := p.header(); err != nil {
				return nil, err
			}
		}
		frame, err := p.take(min(p.left, bufferSize))
		if err != nil {
			return nil, io.ErrUnexpectedEOF
		}
		p.frame, p.left = frame, p.left-len(frame)
	}
	text := p.frame
	if i := bytes.IndexByte(text, '\n'); i >= 0 {
		text = text[:i+1]
	}
	p.frame = p.frame[len(text):]
	return text, nil
}

func (p *pieceReader) header() error {
	h, err := p.take(headerLen)
	switch {
	case errors.Is(err, io.EOF) && len(h) > 0:
		return io.ErrUnexpectedEOF
	case err != nil:
		return err
	case h[0] > errorFrame || h[1]|h[2]|h[3] != 0:
		return errors.New("the engine sent something other than a log stream")
	}
	stream := h[0]
	p.left, p.stderr = int(binary.BigEndian.Uint32(h[4:])), stream == stderrFrame
	if stream == errorFrame {
		message, _ := p.take(min(p.left, 1<<10))
		return fmt.Errorf("the engine reported: %s", bytes.TrimSpace(message))
	}
	return nil
}

func (p *pieceReader) take(n int) ([]byte, error) {
	b, err := p.r.Peek(n)
	_, _ = p.r.Discard(len(b)) // Buffered bytes can always be discarded.
	return b, err
}

// raw returns the next piece of a TTY's log, which has no frames: a piece ends
// at a newline, or at a timestamp once it is as long as the Engine makes them.
func (p *pieceReader) raw() ([]byte, error) {
	for searched := 0; ; {
		_, err := p.r.Peek(searched + 1)
		b, _ := p.r.Peek(p.r.Buffered())
		end := bytes.IndexByte(b[searched:], '\n') + 1
		if end > 0 {
			b = b[:searched+end]
		}
		for i := max(stampLen+1+splitAt, searched-stampLen); i+stampLen < len(b); i++ {
			if isStamp(b[i:]) {
				return p.take(i)
			}
		}
		switch {
		case end > 0, len(b) == bufferSize, errors.Is(err, io.EOF) && len(b) > 0:
			return p.take(len(b))
		case err != nil:
			return nil, err
		}
		searched = len(b)
	}
}

func isStamp(b []byte) bool {
	return len(b) > stampLen && b[stampLen-1] == 'Z' && b[stampLen] == ' ' && b[10] == 'T' && b[19] == '.' && b[4] == '-'
}

// stampParser parses a timestamp in full only when its second is a new one.
type stampParser struct {
	second [len("2006-01-02T15:04:05")]byte
	base   time.Time
}

func (p *stampParser) cut(b []byte) (t time.Time, rest []byte, ok bool) {
	if isStamp(b) && bytes.HasPrefix(b, p.second[:]) {
		var nanos time.Duration
		for _, c := range b[len(p.second)+1 : stampLen-1] {
			nanos = nanos*10 + time.Duration(c-'0')
		}
		return p.base.Add(nanos), b[stampLen+1:], true
	}
	// Some log drivers give a zone offset.
	n := bytes.IndexByte(b[:min(len(b), stampLen+len("+00:00"))], ' ')
	if n < 0 || t.UnmarshalText(b[:n]) != nil {
		return time.Time{}, b, false
	}
	if t = t.UTC(); isStamp(b) {
		copy(p.second[:], b)
		p.base = t.Truncate(time.Second)
	}
	return t, b[n+1:], true
}
