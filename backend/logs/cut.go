package logs

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"mcpops/backend/redact"
)

// appendCut appends at most limit bytes of a line, taken from around the place
// focus, and marks what it leaves out.
func appendCut(dst []byte, line Line, limit, focus int) []byte {
	text := line.Text
	if len(text) <= limit && line.Dropped == 0 {
		return append(dst, text...)
	}
	start := boundary(text, max(0, min(focus-limit/4, len(text)-limit)))
	end := boundary(text, min(len(text), start+limit))
	if start > 0 {
		dst = fmt.Appendf(dst, "[truncated: %d bytes] ", start)
	}
	dst = append(dst, text[start:end]...)
	if rest := len(text) - end + line.Dropped; rest > 0 {
		dst = fmt.Appendf(dst, " [truncated: %d more bytes; grep shows other parts]", rest)
	}
	return dst
}

// boundary moves i back until it splits neither a character nor a mask.
func boundary(text []byte, i int) int {
	for i > 0 && i < len(text) && !utf8.RuneStart(text[i]) {
		i--
	}
	from := max(0, i-len(redact.Mask)+1)
	if n := bytes.Index(text[from:min(len(text), i+len(redact.Mask)-1)], []byte(redact.Mask)); n >= 0 {
		return from + n
	}
	return i
}
