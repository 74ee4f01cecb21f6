// Package logs turns the Engine's log streams into brief, masked text.
package logs

import (
	"context"
	"io"
	"time"

	"mcpops/backend/redact"
)

// Window is the part of a log to ask the Engine for.
type Window struct {
	Tail         int       // the last lines; negative for all
	Since, Until time.Time // zero for no bound
}

// Source is one container's log.
type Source struct {
	Name   string
	TTY    bool           // Config.Tty: the body is raw, not framed
	Masker *redact.Masker // nil masks nothing
	// Open returns the body of the Engine's /logs, with stdout, stderr and
	// timestamps on. It may be called more than once for a query.
	Open func(context.Context, Window) (io.ReadCloser, error)
}

// Query selects lines.
type Query struct {
	Tail         int       // the last lines, or with Grep the last matches; DefaultTail if not positive
	Since, Until time.Time // zero for no bound
	Grep         string    // RE2; ignores case unless it has an upper-case letter
	Context      int       // lines around each match
	Group        bool      // group similar lines over the whole time range; Tail then counts groups
	MaxBytes     int       // DefaultMaxBytes if not positive
}
