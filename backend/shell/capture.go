package shell

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"mcpops/backend/output"
	"mcpops/backend/plain"
	"mcpops/backend/redact"
)

// maxLine is how much of an unfinished line waits to see whether it is redrawn.
const maxLine = 64 << 10

// filter makes raw output plain and then masks it, however it is split into writes.
type filter struct {
	masked *redact.Stream
	// unmasked, if set, gets the plain text as well.
	unmasked    io.Writer
	line, clean []byte
}

// Write never fails, since all that a filter writes to is memory.
func (f *filter) Write(p []byte) (int, error) {
	f.line = append(f.line, p...)
	if i := bytes.LastIndexByte(p, '\n'); i >= 0 {
		f.pass(len(f.line) - len(p) + i + 1)
	}
	if len(f.line) > maxLine {
		// Of a progress bar, only the last whole drawing and the one under way can still matter.
		f.line = withReturns(f.line)
		last := bytes.LastIndexByte(f.line, '\r')
		if from := bytes.LastIndexByte(f.line[:max(last, 0)], '\r'); from > 0 {
			f.line = append(f.line[:0], f.line[from:]...)
		}
	}
	if len(f.line) > maxLine {
		f.pass(settled(f.line))
	}
	return len(p), nil
}

func (f *filter) pass(n int) {
	f.clean = plain.Append(f.clean[:0], withReturns(f.line[:n]))
	f.line = append(f.line[:0], f.line[n:]...)
	_, _ = f.masked.Write(f.clean)
	if f.unmasked != nil {
		_, _ = f.unmasked.Write(f.clean)
	}
}

// flush passes on an unfinished line, but for what may be the start of a secret.
func (f *filter) flush() {
	f.pass(settled(f.line))
	_ = f.masked.Flush()
}

func (f *filter) close() {
	f.pass(len(f.line))
	_ = f.masked.Close()
}

// withReturns spells "go to the first column", with which Symfony and npm redraw a line, as a carriage return.
func withReturns(text []byte) []byte {
	if bytes.IndexByte(text, '\x1b') < 0 {
		return text
	}
	for _, move := range []string{"\x1b[1G", "\x1b[0G", "\x1b[G"} {
		text = bytes.ReplaceAll(text, []byte(move), []byte{'\r'})
	}
	return text
}

// settled returns the length of text without a last character or escape that lacks its end.
func settled(text []byte) int {
	const longestEscape = 32
	if i := bytes.LastIndexByte(text, '\x1b'); i >= 0 && len(text)-i < longestEscape &&
		!bytes.ContainsFunc(text[i:], func(r rune) bool { return r >= 'A' && r != '[' }) {
		return i
	}
	for i := len(text) - 1; i >= max(0, len(text)-utf8.UTFMax); i-- {
		if utf8.RuneStart(text[i]) && !utf8.FullRune(text[i:]) {
			return i
		}
	}
	return len(text)
}

// ends keeps the first and the last bytes of a text.
type ends struct {
	limit      int
	head, tail []byte
	total      int64
}

func (e *ends) Write(p []byte) (int, error) {
	e.total += int64(len(p))
	n := 0
	if len(e.tail) == 0 {
		n = max(0, min(len(p), e.limit-len(e.head)))
	}
	e.head, e.tail = append(e.head, p[:n]...), append(e.tail, p[n:]...)
	if len(e.tail) > 2*e.limit {
		e.tail = append(e.tail[:0], e.tail[len(e.tail)-e.limit:]...)
	}
	return len(p), nil
}

// take returns what is kept, and starts again.
func (e *ends) take() ends {
	taken := *e
	*e = ends{limit: e.limit}
	return taken
}

// fit returns as much of the text as takes room bytes in a JSON string. The end, where errors are, gets the most.
// The masker is for secrets that became known after the text was written.
func (e *ends) fit(room int, masker *redact.Masker) string {
	var head, tail string
	whole := e.total == int64(len(e.head)+len(e.tail))
	if whole {
		head = masker.Text(string(e.head) + string(e.tail))
		if tail = head; escapedLen(head) <= room {
			return head
		}
	} else {
		head, tail = masker.Text(string(e.head)), masker.Text(string(e.tail))
	}
	const advice, amountRoom = "filter with grep, or write to a file and read that", 40
	room = max(0, room-len(output.Marker("", advice))-amountRoom)

	end := 0
	for left := room / 3; end < len(head); {
		r, size := utf8.DecodeRuneInString(head[end:])
		if left -= escapedSize(r); left < 0 {
			break
		}
		end += size
	}
	if i := strings.LastIndexByte(head[:end], '\n'); i > end/2 {
		end = i + 1
	}
	head = head[:end]

	start := len(tail)
	for left := room - escapedLen(head); start > 0; {
		r, size := utf8.DecodeLastRuneInString(tail[:start])
		if left -= escapedSize(r); left < 0 {
			break
		}
		start -= size
	}
	if i := strings.IndexByte(tail[start:], '\n'); i >= 0 && i < (len(tail)-start)/2 {
		start += i + 1
	}
	tail = tail[start:]
	marker := output.Marker(fmt.Sprintf("%d bytes", max(0, e.total-int64(len(head)+len(tail)))), advice)
	return strings.TrimSuffix(head, "\n") + "\n" + marker + "\n" + tail
}

func escapedLen(text string) (n int) {
	for _, r := range text {
		n += escapedSize(r)
	}
	return n
}

func escapedSize(r rune) int {
	switch r {
	case '"', '\\', '\n', '\t':
		return 2
	case '\u2028', '\u2029':
		return len(`\u2028`)
	}
	return utf8.RuneLen(r)
}
