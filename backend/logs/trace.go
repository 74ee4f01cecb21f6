package logs

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	// A trace keeps its first and last lines: most languages put what matters at one end.
	traceHead, traceTail = 6, 4
	// traceGap is the longest pause inside one message.
	traceGap = time.Second
)

// message is a line, and the stack trace that follows it.
type message struct {
	head     string
	stderr   bool
	time     time.Time
	last     time.Time
	level    Level
	order    int
	doubtful bool

	trace   []string
	skipped int
	// python is set until a traceback has had its last line, which is the error.
	python bool
}

// continues reports whether a line is part of the message's trace.
func (r *message) continues(line string, at time.Time) bool {
	if at.Sub(r.last) > traceGap {
		return false
	}
	line = unwrap(line)
	text := strings.TrimLeft(line, " \t")
	indented := len(text) < len(line)
	starts := func(prefixes ...string) bool { return startsWithAny(text, prefixes...) }
	switch {
	case r.python:
		return true
	case indented && starts("at ", "File \"", "from ", "... "), starts("Caused by", "Stack trace:", "PHP Stack trace:", "[stacktrace]", "stack backtrace:"):
		return true
	case len(r.trace) > 0 && len(text) > 2 && text[0] == '#' && isDigit(text[1]):
		return true
	case strings.HasPrefix(r.head, "panic:") || strings.HasPrefix(r.head, "fatal error:"):
		return indented || starts("goroutine ", "created by ", "[signal ", "exit status") || strings.HasSuffix(text, ")") && !strings.Contains(text[:strings.IndexAny(text, "()")], " ")
	default:
		// Some programs indent all that they print, so that alone makes no trace.
		if r.level < Error || !indented && text != "}" && !starts("DETAIL:", "HINT:") {
			return false
		}
		_, stated := statedLevel(text, lowerASCII(text))
		return stated < 0 && LevelOf(text) != Fatal
	}
}

func (r *message) add(line string, at time.Time) {
	r.last = at
	if r.python && line == strings.TrimLeft(line, " \t") {
		// Python names the error last, and it is what tells one traceback from another.
		r.head, r.python = line, false
		r.level = Fatal
		return
	}
	if r.trace = append(r.trace, strings.TrimSpace(unwrap(line))); len(r.trace) <= traceHead+traceTail {
		return
	}
	drop := traceHead
	// The innermost cause is worth more than any frame.
	if strings.HasPrefix(r.trace[drop], "Caused by") && !slices.ContainsFunc(r.trace[drop+1:], func(l string) bool { return strings.HasPrefix(l, "Caused by") }) {
		drop++
	}
	r.trace, r.skipped = slices.Delete(r.trace, drop, drop+1), r.skipped+1
}

func (r *message) traceLines() []string {
	if r.skipped == 0 {
		return r.trace
	}
	return slices.Insert(r.trace, traceHead, fmt.Sprintf("[%d more lines]", r.skipped))
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// Frames returns the n lines of the trace that say most: those nearest to the error, and its innermost cause.
func (g *Group) Frames(n int) []string {
	switch {
	case len(g.Trace) <= n:
		return g.Trace
	case n == 0:
		return nil
	case strings.HasPrefix(g.Trace[0], `File "`):
		return g.Trace[len(g.Trace)-n:]
	}
	frames := slices.Clone(g.Trace[:min(n, traceHead)])
	for _, line := range g.Trace[len(frames):] {
		if strings.HasPrefix(line, "Caused by") {
			frames[len(frames)-1] = line
		}
	}
	return frames
}
