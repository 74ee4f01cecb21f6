package shell

import (
	"bytes"
	"fmt"
	"strings"
)

// report is what the worker says when it is ready for a command.
type report struct {
	// tag is that of the command that has ended, or "0" at the start.
	tag                string
	status, pid, depth int
	dir, envFiles      string
}

// maxReport bounds a report, which holds up to four .env files. What is past it is dropped.
const maxReport = 8 << 20

// splitter parts the worker's reports from the output around them, however the two are split into writes.
type splitter struct {
	marker   func() []byte
	onOutput func([]byte)
	onReport func(report)

	// held is output that may be the start of a marker, and body the report so far.
	held, body []byte
	inReport   bool
}

func (s *splitter) Write(p []byte) (int, error) {
	rest, marker := p, s.marker()
	if len(s.held) > 0 {
		s.held = append(s.held, p...)
		rest = s.held
	}
	for len(rest) > 0 {
		if s.inReport {
			part, after, whole := bytes.Cut(rest, []byte{0})
			s.body, rest = append(s.body, part[:min(len(part), maxReport-len(s.body))]...), after
			if whole {
				s.onReport(parseReport(string(s.body)))
				s.body, s.inReport = nil, false
			}
		} else if before, after, found := bytes.Cut(rest, marker); found {
			s.onOutput(before)
			rest, s.inReport = after, true
		} else {
			// The marker's first byte occurs in it only once.
			end := bytes.LastIndexByte(rest, marker[0])
			if end < 0 || !bytes.HasPrefix(marker, rest[end:]) {
				end = len(rest)
			}
			s.onOutput(rest[:end])
			rest = rest[end:]
			break
		}
	}
	s.held = append(s.held[:0], rest...)
	return len(p), nil
}

func parseReport(body string) (r report) {
	numbers, rest, _ := strings.Cut(body, "\n")
	_, _ = fmt.Sscan(numbers, &r.tag, &r.status, &r.pid, &r.depth) // A garbled report matches no command.
	r.dir, r.envFiles, _ = strings.Cut(rest, "\n")
	return r
}
