package redact

import (
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// knownValue is one spelling of a secret.
type knownValue struct {
	text  string
	alone bool // could be part of a word or a hash, so it counts only by itself
}

// With returns a Masker that also masks these values wherever they turn up: as
// they are, URL-encoded, JSON-escaped or clipped by PHP, and line by line. Ordinary
// words, small numbers and paths are ignored.
func (m *Masker) With(values ...string) *Masker {
	if m == nil || len(values) == 0 {
		return m
	}
	next := &Masker{values: slices.Clone(m.values)}
	seen := make(map[string]bool, len(m.values))
	for _, v := range m.values {
		seen[v.text] = true
	}
	for _, value := range values {
		for line := range strings.Lines(value) {
			line = strings.TrimSpace(line)
			if isOrdinary(line) || strings.HasPrefix(line, "-----") && strings.HasSuffix(line, "-----") {
				continue
			}
			alone := len(line) < 12 && (all(line, isLetter) || all(line, isHex))
			for _, text := range spellings(line) {
				if !seen[text] {
					seen[text] = true
					next.values = append(next.values, knownValue{text, alone})
				}
			}
		}
	}
	return next
}

func spellings(v string) []string {
	traced := v
	if len(v) > phpTraceLen {
		traced = v[:phpTraceLen] + "..."
	}
	if all(v, isWord) {
		return []string{v, traced}
	}
	inner := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	query, escaped := url.QueryEscape(v), inner(strconv.Quote(v))
	forHTML, _ := json.Marshal(v) //nolint:errchkjson // A string always encodes.
	return []string{
		v,
		traced,
		query,
		strings.ReplaceAll(query, "+", "%20"),
		url.PathEscape(v),
		url.UserPassword("", v).String()[1:],
		escaped,
		inner(strconv.Quote(escaped)),
		inner(strconv.QuoteToASCII(v)),
		inner(string(forHTML)),
		strings.ReplaceAll(escaped, "/", `\/`), // PHP
	}
}

func (s *scanner) findValue(v knownValue) {
	line := s.line
	for i := 0; ; {
		n := strings.Index(line[i:], v.text)
		if n < 0 {
			return
		}
		start, end := i+n, i+n+len(v.text)
		escaped := at(line, start-2) == '\\' || at(line, start-3) == '%'
		inWord := isAlnum(at(line, start-1)) && !escaped || isAlnum(at(line, end))
		if (!v.alone || !inWord) && !inMask(line, start) && !inMask(line, end) {
			s.add(start, end)
		}
		i = start + max(1, len(v.text)/2) // Occurrences can overlap.
	}
}

// inMask reports whether a cut at i would split a Mask.
func inMask(line string, i int) bool {
	return strings.Contains(line[max(0, i-len(Mask)+1):min(len(line), i+len(Mask)-1)], Mask)
}
