package monitor

import (
	"context"
	"fmt"
	"os"
	"time"
)

const watchInterval = 200 * time.Millisecond

// Watch calls changed at once, and then whenever look returns something new, until ctx ends.
// It polls, since what it watches is spread over files, sockets and engines.
func Watch(ctx context.Context, look func() string, changed func()) {
	last := look()
	changed()
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(watchInterval):
		}
		if now := look(); now != last {
			last = now
			changed()
		}
	}
}

// Stamp returns a text that changes with a file.
func Stamp(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}
