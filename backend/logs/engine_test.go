package logs

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"slices"
	"testing"
	"time"

	"gotest.tools/v3/assert"

	"mcpops/backend/redact"
)

var noon = time.Date(2025, 1, 31, 12, 0, 0, 0, time.UTC)

func second(n int) time.Time { return noon.Add(time.Duration(n) * time.Second) }

// record is an entry of a log as the Engine stores it.
type record struct {
	second int
	stream byte
	text   string
}

// stdout gives a line each second, split as the Engine splits.
func stdout(lines ...string) (log []record) {
	for i, line := range lines {
		for ; len(line) >= splitAt; line = line[splitAt:] {
			log = append(log, record{i, 1, line[:splitAt]})
		}
		log = append(log, record{i, 1, line + "\n"})
	}
	return log
}

func frame(stream byte, payload string) []byte {
	return append(binary.BigEndian.AppendUint32([]byte{stream, 0, 0, 0}, uint32(len(payload))), payload...)
}

// encode answers as the Engine does: the tail first, then the times.
func encode(log []record, tty bool, w Window) (body []byte) {
	if w.Tail >= 0 {
		log = log[max(0, len(log)-w.Tail):]
	}
	for _, r := range log {
		t := second(r.second)
		if t.Before(w.Since) || !w.Until.IsZero() && t.After(w.Until) {
			continue
		}
		if payload := t.Format("2006-01-02T15:04:05.000000000Z ") + r.text; tty {
			body = append(body, payload...)
		} else {
			body = append(body, frame(r.stream, payload)...)
		}
	}
	return body
}

func source(name string, tty bool, log []record, trailer ...byte) Source {
	return Source{Name: name, TTY: tty, Masker: redact.New().With("hunter2"), Open: func(_ context.Context, w Window) (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(slices.Concat(encode(log, tty, w), trailer))), nil
	}}
}

func fixed(body []byte, tty bool) []Source {
	return []Source{{TTY: tty, Masker: redact.New().With("hunter2"), Open: func(context.Context, Window) (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(body)), nil
	}}}
}

func read(t *testing.T, q Query, sources ...Source) string {
	t.Helper()
	out, err := Read(t.Context(), sources, q)
	assert.NilError(t, err)
	assert.Equal(t, redact.New().Text(out), out, "a second pass must change nothing")
	return out
}
