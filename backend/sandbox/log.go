package sandbox

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"mcpops/backend/config"
	"mcpops/backend/plain"
	"mcpops/backend/redact"
	"mcpops/backend/secrets"
)

const (
	// maxLog is the size at which a log is begun afresh. The one before it is kept.
	maxLog    = 256 << 10
	oldSuffix = ".old"

	// An error quotes no more than this of what a container wrote.
	quotedLines = 20
	quotedBytes = 2 << 10
)

func (o *owner) logFile(server string) string  { return o.path(logsFolder, server+".log") }
func (o *owner) exitFile(server string) string { return o.path(logsFolder, server+".exit") }

func (o *owner) removeLog(server string) {
	for _, path := range []string{o.logFile(server), o.logFile(server) + oldSuffix, o.exitFile(server)} {
		_ = os.Remove(path) // The next sweep tries again.
	}
}

// RemoveLog removes the log of a server that was deleted.
func (r *Runtime) RemoveLog(server string) { r.owner.removeLog(server) }

// logFile appends to a log that other processes write too. A full disk must not end a server, so it never fails.
type logFile string

func (path logFile) Write(p []byte) (int, error) {
	if info, err := os.Stat(string(path)); err == nil && info.Size() >= maxLog {
		_ = os.Rename(string(path), string(path)+oldSuffix)
	}
	if file, err := os.OpenFile(string(path), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		_, _ = file.Write(plain.Append(nil, p))
		_ = file.Close()
	}
	return len(p), nil
}

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p[max(0, len(p)-quotedBytes):]...)
	t.text = t.text[max(0, len(t.text)-quotedBytes):]
	return len(p), nil
}

// quote returns the last lines as the end of a message, or "".
func (t *tail) quote() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := strings.TrimSpace(plain.Text(string(lastLines(t.text, quotedLines))))
	if text == "" {
		return ""
	}
	return ":\n" + text
}

// lastLines returns all of text if n is negative.
func lastLines(text []byte, n int) []byte {
	lines := slices.Collect(bytes.Lines(text))
	if n < 0 || n >= len(lines) {
		return text
	}
	return bytes.Join(lines[len(lines)-n:], nil)
}

// Logs writes the last tail lines of a server's log, or all if tail is negative. The caller masks w.
// The log of a server that keeps running is its container's. Any other is kept here, and outlives its containers.
func (r *Runtime) Logs(ctx context.Context, name string, tail int, follow bool, w io.Writer) error {
	set, err := r.source.Load()
	if err != nil {
		return err
	}
	if server := set.Config.Servers[name]; server.KeepRunning {
		found := r.survey(ctx, r.usedBy(set, name))
		for _, c := range found.of(name) {
			if !c.lasting() {
				continue
			}
			if err := c.copyLog(ctx, server, tail, follow, w); ctx.Err() == nil {
				return err
			}
			return nil
		}
		if err := joinByHost(found.failed); err != nil {
			return err
		}
	}
	return followFile(ctx, r.owner.logFile(name), tail, follow, w)
}

// copyLog masks the values that the container has. They may have been rotated since, or have
// come from an assistant's environment, so the caller cannot know them.
func (c owned) copyLog(ctx context.Context, server config.Server, tail int, follow bool, w io.Writer) error {
	details, err := c.at.Inspect(ctx, c.ID)
	if err != nil {
		return err
	}
	values := secrets.Among(details.Env...)
	for _, pair := range details.Env {
		name, value, _ := strings.Cut(pair, "=")
		if slices.ContainsFunc(server.Env, func(item string) bool { return strings.HasPrefix(item, name+"=") && secrets.HasReference(item) }) {
			values = append(values, value)
		}
	}
	masked := redact.New().With(values...).Writer(w)
	return errors.Join(c.at.CopyLog(ctx, c.ID, tail, follow, masked), masked.Close())
}

// followFile keeps no file open, which on Windows would stop the log from being renamed.
func followFile(ctx context.Context, path string, tail int, follow bool, w io.Writer) error {
	var seen []byte
	for first := true; ; first = false {
		now, err := os.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		fresh, grown := bytes.CutPrefix(now, seen)
		if first || !grown {
			old, _ := os.ReadFile(path + oldSuffix)
			fresh = append(bytes.TrimPrefix(old, seen), now...)
		}
		if first {
			fresh = lastLines(fresh, tail)
		}
		if _, err := w.Write(fresh); err != nil || !follow {
			return err
		}
		seen = now
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(200 * time.Millisecond):
		}
	}
}
