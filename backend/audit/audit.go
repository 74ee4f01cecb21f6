// Package audit records what assistants did, in a log of bounded size that all of a user's processes share.
package audit

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"time"

	"mcpops/backend/state"
)

// maxFileBytes is the size at which the log replaces its predecessor, so two of these bound it.
const maxFileBytes = 16 << 20

// version is in each line. A reader passes over the fields that it does not know.
const version = 1

// Outcome is how a call ended.
type Outcome string

// The outcomes.
const (
	OK      Outcome = "ok"
	Failed  Outcome = "error"
	Refused Outcome = "refused"
	// Asked is a call that went to the person for confirmation. The answer is a call of its own.
	Asked Outcome = "asked"
	// Started is written before a change. It stands alone only while the call runs, or if its process died.
	Started Outcome = "started"
)

// Outcomes returns the names of all outcomes.
func Outcomes() []string {
	return []string{string(OK), string(Failed), string(Refused), string(Asked), string(Started)}
}

// Entry is one call. Its text is already masked.
type Entry struct {
	Time time.Time `json:"time"`
	// ID ties a call's outcome to its Started entry.
	ID         string          `json:"id,omitempty"`
	Client     string          `json:"client"`
	Host       string          `json:"host"`
	Tool       string          `json:"tool"`
	Arguments  json.RawMessage `json:"arguments"`
	Outcome    Outcome         `json:"outcome"`
	Error      string          `json:"error,omitempty"`
	DurationMs float64         `json:"durationMs"`
}

// Log is the audit log in a state folder.
type Log struct {
	dir      state.Dir
	maxBytes int64
}

// In returns the log of a state folder.
func In(dir state.Dir) Log { return Log{dir, maxFileBytes} }

// Path returns the file that is being written.
func (l Log) Path() string { return l.dir.Path("audit.jsonl") }

func (l Log) olderPath() string { return l.dir.Path("audit.1.jsonl") }

// Append adds an entry. One write to a file in append mode is whole among processes, so it takes no lock.
func (l Log) Append(e Entry) error {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	stored := struct {
		Entry
		Version int `json:"version"`
	}{e, version}
	if err := encoder.Encode(stored); err != nil {
		return err
	}
	f, err := l.open()
	if err != nil {
		return err
	}
	_, err = f.Write(line.Bytes())
	info, statErr := f.Stat()
	if err := errors.Join(err, statErr, f.Close()); err != nil || info.Size() < l.maxBytes {
		return err
	}
	// The entry is in. If a reader keeps Windows from renaming the file, the next entry tries again.
	_ = l.dir.Locked(func() error {
		if now, err := os.Stat(l.Path()); err != nil || now.Size() < l.maxBytes {
			return err
		}
		return os.Rename(l.Path(), l.olderPath())
	})
	return nil
}

// Check reports why entries could not be added.
func (l Log) Check() error {
	f, err := l.open()
	if err != nil {
		return err
	}
	// A file opens on a full disk too.
	return errors.Join(f.Close(), l.dir.CheckRoom())
}

func (l Log) open() (*os.File, error) {
	const flags = os.O_WRONLY | os.O_APPEND | os.O_CREATE
	f, err := os.OpenFile(l.Path(), flags, 0o600)
	if !errors.Is(err, fs.ErrNotExist) {
		return f, err
	}
	if err := l.dir.Make(); err != nil {
		return nil, err
	}
	return os.OpenFile(l.Path(), flags, 0o600)
}
