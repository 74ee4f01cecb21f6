package audit

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"
)

const pollInterval = 200 * time.Millisecond

// Filter chooses entries. Its zero value takes all.
type Filter struct {
	Host, Tool string
	Outcome    Outcome
	Since      time.Time
}

func (f Filter) takes(e Entry) bool {
	return (f.Host == "" || f.Host == e.Host) && (f.Tool == "" || f.Tool == e.Tool) &&
		(f.Outcome == "" || f.Outcome == e.Outcome) && !e.Time.Before(f.Since)
}

// Position is where a reading of the log ended.
type Position struct {
	file   fs.FileInfo
	offset int64
}

// Last returns the newest n calls that pass the filter (all, if n is negative), oldest first.
func (l Log) Last(n int, filter Filter) ([]Entry, Position, error) {
	var entries []Entry
	sieve := newSieve(Query{Filter: filter})
	position, err := l.backward(func(line []byte, _ place, superseded bool) bool {
		if len(entries) == n {
			return false
		}
		if e, ok := sieve.take(line); ok && !superseded {
			entries = append(entries, e)
		}
		return true
	})
	slices.Reverse(entries)
	return entries, position, err
}

// place is where a line is. It stays the same as the log grows and rotates.
type place struct {
	// file is a hash of its first line.
	file   string
	offset int
}

// backward gives visit each line, newest first, until it returns false. A line is superseded if
// it is the start of a call whose end has been seen. The position is that after the newest line.
func (l Log) backward(visit func(line []byte, at place, superseded bool) bool) (end Position, err error) {
	ended := map[string]bool{}
	for _, path := range []string{l.Path(), l.olderPath()} {
		data, position, err := readFrom(path, Position{})
		if err != nil {
			return end, err
		}
		if path == l.Path() {
			end = position
		} else if os.SameFile(end.file, position.file) {
			break // The log rotated between the two readings.
		}
		first, _, _ := bytes.Cut(data, []byte("\n"))
		file := fmt.Sprintf("%08x", crc32.ChecksumIEEE(first))
		for len(data) > 0 {
			start := bytes.LastIndexByte(data[:len(data)-1], '\n') + 1
			line, superseded := data[start:], false
			if id := idOf(line); id != "" {
				superseded, ended[id] = ended[id], true
			}
			if data = data[:start]; !visit(line, place{file, start}, superseded) {
				return end, nil
			}
		}
	}
	return end, nil
}

// Follow passes on each call that ends after a position, until ctx does.
func (l Log) Follow(ctx context.Context, from Position, filter Filter, each func(Entry) error) error {
	for {
		data, next, err := readFrom(l.Path(), from)
		if err == nil && from.file != nil && !os.SameFile(from.file, next.file) {
			var rest []byte
			var older Position
			if rest, older, err = readFrom(l.olderPath(), from); os.SameFile(from.file, older.file) {
				data = append(rest, data...)
			}
		}
		if err != nil {
			return err
		}
		from = next
		for line := range bytes.Lines(data) {
			if e, ok := parse(line); ok && e.Outcome != Started && filter.takes(e) {
				if err := each(e); err != nil {
					return err
				}
			}
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pollInterval):
		}
	}
}

// readFrom returns a file's whole lines after a position, or all if that is in another file.
func readFrom(path string, from Position) ([]byte, Position, error) {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, Position{}, nil
	} else if err != nil {
		return nil, from, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, from, err
	}
	if !os.SameFile(from.file, info) || info.Size() < from.offset {
		from.offset = 0
	}
	data := make([]byte, info.Size()-from.offset)
	n, err := f.ReadAt(data, from.offset)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, from, err
	}
	data = data[:bytes.LastIndexByte(data[:n], '\n')+1]
	return data, Position{info, from.offset + int64(len(data))}, nil
}

// parse also finds an entry that follows a piece of one, as a full disk leaves behind.
func parse(line []byte) (Entry, bool) {
	for len(line) > 0 {
		var e Entry
		if json.Unmarshal(line, &e) == nil {
			return e, true
		}
		next := bytes.Index(line[1:], []byte(`{"time":`))
		if next < 0 {
			break
		}
		line = line[1+next:]
	}
	return Entry{}, false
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
