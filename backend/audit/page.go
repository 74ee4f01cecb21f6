package audit

import (
	"bytes"
	"fmt"
	"hash/crc32"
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
	s := newSieve(q)
	skipping, ended, previous := q.Before != "", map[string]bool{}, ""
	beforeFile, text, _ := strings.Cut(q.Before, "-")
	beforeOffset, _ := strconv.Atoi(text) // An unknown key is one that has been rotated away.
	for _, path := range []string{l.Path(), l.olderPath()} {
		data, _, err := readFrom(path, Position{})
		if err != nil {
			return nil, false, err
		}
		first, _, _ := bytes.Cut(data, []byte("\n"))
		file := fmt.Sprintf("%08x", crc32.ChecksumIEEE(first))
		if file == previous {
			break // The log rotated between the two readings.
		}
		previous = file
		for len(data) > 0 {
			start := bytes.LastIndexByte(data[:len(data)-1], '\n') + 1
			line := data[start:]
			data = data[:start]
			superseded := false
			if id := idOf(line); id != "" {
				superseded, ended[id] = ended[id], true
			}
			if skipping {
				skipping = file != beforeFile || start > beforeOffset
				continue
			}
			if superseded {
				continue
			}
			if e, ok := s.take(line); ok && len(page) == q.Limit {
				return page, true, nil
			} else if ok {
				page = append(page, Keyed{e, file + "-" + strconv.Itoa(start)})
			}
		}
	}
	return page, false, nil
}

// idOf reads the field that follows the time, without decoding the line.
func idOf(line []byte) string {
	if bytes.Contains(line[1:], []byte(`{"time":`)) {
		e, _ := parse(line) // It may begin with a piece of another entry.
		return e.ID
	}
	_, rest, _ := bytes.Cut(line, []byte(`",`))
	rest, found := bytes.CutPrefix(rest, []byte(`"id":"`))
	if !found {
		return ""
	}
	id, _, _ := bytes.Cut(rest, []byte(`"`))
	return string(id)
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
