package engine

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/client"
)

// LogOptions choose a part of a log. A negative Tail means all of it.
type LogOptions struct {
	Tail         int
	Since, Until time.Time
}

// Logs opens a container's stdout and stderr, with timestamps, in the engine's framing.
func (r *Reader) Logs(ctx context.Context, id string, o LogOptions) (io.ReadCloser, error) {
	return read(ctx, r, func(api *client.Client) (io.ReadCloser, error) {
		return api.ContainerLogs(ctx, id, o.request())
	})
}

// LogOpener opens a log, as [Reader.Logs] does.
type LogOpener func(ctx context.Context, id string, o LogOptions) (io.ReadCloser, error)

// ExpectLogs starts to open the log of the container that last had a name, so that the caller's look-up
// of the name adds no round trip. The opener uses that log only if it is asked for the very same one.
// Cancel ctx when done, which closes the log if it was not used.
func (r *Reader) ExpectLogs(ctx context.Context, name string, expected LogOptions) LogOpener {
	lastID, known := r.lastIDs.get(name)
	if !known {
		return r.Logs
	}
	early := sync.OnceValues(func() (io.ReadCloser, error) {
		body, err := r.Logs(ctx, lastID, expected)
		if err == nil {
			context.AfterFunc(ctx, func() { _ = body.Close() })
		}
		return body, err
	})
	go early() //nolint:errcheck // The opener gets the same outcome.
	var used atomic.Bool
	return func(ctx context.Context, id string, o LogOptions) (io.ReadCloser, error) {
		if id == lastID && o == expected && !used.Swap(true) {
			return early()
		}
		return r.Logs(ctx, id, o)
	}
}

// FollowLogs gives scan a container's log from a time on, as a stream that ends when the container
// stops. If the link is cut, scan gets another, from the time that it returned.
func (r *Reader) FollowLogs(ctx context.Context, id string, since time.Time, scan func(io.Reader) (time.Time, error)) error {
	return follow(ctx, r, func(api *client.Client) error {
		options := LogOptions{Tail: -1, Since: since}.request()
		options.Follow = true
		body, err := api.ContainerLogs(ctx, id, options)
		if err != nil {
			return err
		}
		defer body.Close()
		since, err = scan(body)
		return err
	})
}

func (o LogOptions) request() container.LogsOptions {
	options := container.LogsOptions{
		ShowStdout: true, ShowStderr: true, Timestamps: true,
		Tail: "all", Since: timestamp(o.Since), Until: timestamp(o.Until),
	}
	if o.Tail >= 0 {
		options.Tail = strconv.Itoa(o.Tail)
	}
	return options
}

func timestamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	// The engine takes 0 for "no limit", and no time before it.
	return fmt.Sprintf("%d.%09d", max(t.Unix(), 1), t.Nanosecond())
}
