package redact

import "strings"

type keyPhase uint8

const (
	keyNone    keyPhase = iota
	keyOpen             // after the BEGIN line of a private key
	keyUnknown          // at the start of an excerpt, which may be inside one
)

// keyState follows a private key across lines. A logger may wrap each of them,
// and the END line may never come, so only what looks like its body is masked.
type keyState struct {
	phase  keyPhase
	inBody bool  // the last line was a full line of the body
	misses uint8 // lines in a row that were not
}

// maxKeyMisses allows for the headers of an encrypted key, and for lines that
// other threads log in between.
const maxKeyMisses = 8

// armour handles -----BEGIN … PRIVATE KEY-----, and a body on the same line.
func (s *scanner) armour(start, end int) int {
	line := s.line
	if !strings.HasSuffix(line[start:end], "BEGIN") && !strings.HasPrefix(line[end:], " BEGIN") {
		return 0
	}
	label, _, ok := strings.Cut(line[end:min(len(line), end+64)], "----")
	if !ok || !strings.Contains(label, "PRIVATE KEY") {
		return 0
	}
	from := skip(line, end+len(label), func(c byte) bool { return c == '-' })
	body, _, closed := strings.Cut(line[from:], "----")
	if closed && strings.HasPrefix(strings.TrimLeft(line[from+len(body):], "- "), "END") {
		if strings.TrimSpace(body) == "" {
			return from
		}
		return s.add(from, from+len(body))
	}
	s.key = keyState{phase: keyOpen}
	s.keyRuns(from, false)
	return from
}

// keyLine masks what may be the next line of a key.
func (s *scanner) keyLine() {
	line, key := s.line, &s.key
	found := len(s.spans)
	full := s.keyRuns(0, key.inBody)
	start := skip(line, 0, isSpace)
	text := strings.TrimRight(line[start:], " \t")
	if text != "" && all(text, isBase64) &&
		(key.inBody || key.phase == keyOpen && key.misses == 0 || len(text)%4 == 0 && strings.HasSuffix(text, "=") && looksEncoded(text)) {
		s.add(start, start+len(text))
	}
	switch {
	case strings.Contains(line, "-----END"), strings.Contains(line, "---- END"):
		*key = keyState{}
	case full:
		key.inBody, key.misses = true, 0
	case key.phase == keyUnknown && !key.inBody, key.misses == maxKeyMisses:
		*key = keyState{}
	default:
		key.inBody = key.inBody && len(s.spans) == found
		key.misses++
	}
}

// keyRuns masks the base64 from i on that is as long as a line of a key, and
// after such a line the shorter last one. It reports whether there was any.
func (s *scanner) keyRuns(i int, afterFull bool) (full bool) {
	for line := s.line; i < len(line); i++ {
		if at(line, i-1) == '\\' && oneOf(line[i], "nr") {
			continue
		}
		end := skip(line, i, isBase64)
		if name, _, ok := strings.Cut(strings.TrimRight(line[i:end], "="), "="); ok { // msg=MIIE…
			i += len(name) + 1
		}
		run := line[i:end]
		switch n := len(run); {
		case n == 64 || n == 70 || n == 76 || n >= 40 && s.key.phase == keyOpen:
			if count(run, isUpper) > 0 && !all(run, isHex) {
				s.add(i, end)
				full = true
			}
		case (afterFull || full) && n >= 4 && looksEncoded(run):
			s.add(i, end)
		}
		i = end
	}
	return full
}

func looksEncoded(run string) bool {
	return strings.HasSuffix(run, "==") || strings.HasSuffix(run, "=") && count(run, isUpper) > 0 ||
		count(run[1:], isUpper) > 1 && count(run, isLower) > 0
}
