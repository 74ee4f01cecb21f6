package audit

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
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
	data, position, err := readFrom(l.Path(), Position{})
	if err != nil {
		return nil, position, err
	}
	var entries []Entry
	ended := map[string]bool{}
	collect := func(data []byte) {
		for len(data) > 0 && len(entries) != n {
			start := bytes.LastIndexByte(data[:len(data)-1], '\n') + 1
			e, ok := parse(data[start:])
			data = data[:start]
			if !ok || ended[e.ID] {
				continue
			}
			if e.ID != "" {
				ended[e.ID] = true
			}
			if filter.takes(e) {
				entries = append(entries, e)
			}
		}
	}
	collect(data)
	if len(entries) != n {
		if data, _, err = readFrom(l.olderPath(), Position{}); err != nil {
			return nil, position, err
		}
		collect(data)
	}
	slices.Reverse(entries)
	return entries, position, nil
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
