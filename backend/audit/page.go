package audit

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
)

// Query chooses a page of the log.
type Query struct {
	Filter
	// Text is looked for, in any case, in the client, host, tool, arguments and error.
	Text string
	// Before is the key of the entry after which to go on, or "" for the newest.
	Before string
	Limit  int
}

// Keyed is an entry with a key that stays the same as the log grows and rotates.
type Keyed struct {
	Entry
	Key string
}

// Page returns calls newest first, and whether there are more. Only lines that may match are decoded.
func (l Log) Page(q Query) (page []Keyed, more bool, err error) {
	sieve, skipping := newSieve(q), q.Before != ""
	beforeFile, text, _ := strings.Cut(q.Before, "-")
	beforeOffset, _ := strconv.Atoi(text) // An unknown key is one that has been rotated away.
	_, err = l.backward(func(line []byte, at place, superseded bool) bool {
		if skipping {
			skipping = at.file != beforeFile || at.offset > beforeOffset
			return true
		}
		if e, ok := sieve.take(line); ok && !superseded {
			if more = len(page) == q.Limit; !more {
				page = append(page, Keyed{e, at.file + "-" + strconv.Itoa(at.offset)})
			}
		}
		return !more
	})
	return page, more, err
}

// sieve rules lines out by their bytes.
type sieve struct {
	Query
	exact [][]byte
	// folded is the text in lower case, and stem its longest part that JSON leaves as it is.
	folded string
	stem   []byte
}

func newSieve(q Query) sieve {
	s := sieve{Query: q, folded: strings.ToLower(q.Text)}
	s.stem = stemOf(s.folded)
	for _, value := range []string{q.Host, q.Tool, string(q.Outcome)} {
		s.exact = append(s.exact, stemOf(value))
	}
	return s
}

func stemOf(text string) []byte {
	parts := strings.FieldsFunc(text, func(r rune) bool { return r < ' ' || strings.ContainsRune("\"\\\u2028\u2029", r) })
	return []byte(slices.MaxFunc(append(parts, ""), func(a, b string) int { return len(a) - len(b) }))
}

func (s sieve) take(line []byte) (Entry, bool) {
	if slices.ContainsFunc(s.exact, func(part []byte) bool { return !bytes.Contains(line, part) }) ||
		len(s.stem) > 0 && !bytes.Contains(bytes.ToLower(line), s.stem) {
		return Entry{}, false
	}
	e, ok := parse(line)
	return e, ok && s.takes(e) && slices.ContainsFunc([]string{e.Client, e.Host, e.Tool, string(e.Arguments), e.Error}, func(field string) bool {
		return strings.Contains(strings.ToLower(field), s.folded)
	})
}
