// Package plain turns what a program wrote for a terminal into inert text.
package plain

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode/utf8"
	"unsafe"
)

// Text drops terminal escapes and control characters other than newline and
// tab, and replaces invalid UTF-8. CRLF becomes a newline, and a line redrawn
// with carriage returns keeps its last state. Clean text is not copied.
func Text(s string) string {
	b := unsafe.Slice(unsafe.StringData(s), len(s)) //nolint:gosec // A read-only view.
	if IsClean(b) {
		return s
	}
	return string(Append(make([]byte, 0, len(s)), b))
}

// Line is Text on one line: newlines and tabs become spaces.
func Line(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(Text(s), "\n", " "), "\t", " ")
}

// IsClean reports whether Text would leave text as it is.
func IsClean(text []byte) bool {
	return cleanPrefix(text) == len(text)
}

// Append appends text to dst, cleaned as by Text. The two must not overlap.
func Append(dst, text []byte) []byte {
	lineStart, redraw := len(dst), false
	for len(text) > 0 {
		n := cleanPrefix(text)
		run := text[:n]
		if n == 0 {
			r, size := utf8.DecodeRune(text)
			if r != utf8.RuneError {
				redraw = redraw || r == '\r'
				text = text[size+sequenceLen(r, text[size:]):]
				continue
			}
			run, n = []byte("\uFFFD"), size
		}
		if redraw && run[0] != '\n' {
			dst = dst[:lineStart]
		}
		redraw = false
		if i := bytes.LastIndexByte(run, '\n'); i >= 0 {
			lineStart = len(dst) + i + 1
		}
		dst = append(dst, run...)
		text = text[n:]
	}
	return dst
}

// cleanPrefix returns the length of the leading text that needs no change.
func cleanPrefix(b []byte) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	i := 0
	for i < len(b) {
		// Eight bytes at a time, while each is from 0x20 to 0x7e.
		for ; i+8 <= len(b); i += 8 {
			w := binary.LittleEndian.Uint64(b[i:])
			if (w|(w-0x20*ones)|(w+ones))&highs != 0 {
				break
			}
		}
		for end := min(i+8, len(b)); i < end; {
			if c := b[i]; c >= ' ' && c < 0x7f || c == '\n' || c == '\t' {
				i++
				continue
			}
			r, size := utf8.DecodeRune(b[i:])
			if r < 0xa0 || isBidiControl(r) || r == utf8.RuneError && size == 1 {
				return i
			}
			i += size
		}
	}
	return i
}

// isBidiControl reports the characters that reorder the text around them.
func isBidiControl(r rune) bool {
	return r >= 0x202a && r <= 0x202e || r >= 0x2066 && r <= 0x2069
}
