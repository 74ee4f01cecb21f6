package logs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
)

// The defaults and limits of a Query.
const (
	DefaultTail     = 200
	MaxTail         = 2000
	MaxContext      = 50
	DefaultMaxBytes = 32 << 10
)

const (
	// minLineLimit is how much of a long line is shown when many lines are asked for.
	minLineLimit = 2000
	maxParallel  = 8
)

// Read returns the lines that q selects, merged by time, in at most q.MaxBytes.
// A source that fails gives a warning line. It is an error if none can be opened.
func Read(ctx context.Context, sources []Source, q Query) (string, error) {
	sel, err := newSelection(q)
	if err != nil {
		return "", err
	}
	excerpts := make([]*excerpt, len(sources))
	read, render := sel.collect, sel.render
	if q.Group {
		read, render = sel.summarise, sel.renderGroups
	}
	var (
		group errgroup.Group
		mu    sync.Mutex
		done  int
	)
	group.SetLimit(maxParallel)
	for i, src := range sources {
		group.Go(func() error {
			e := read(ctx, src)
			mu.Lock()
			defer mu.Unlock()
			if excerpts[i], done = e, done+1; done%maxParallel == 0 {
				sel.shed(excerpts)
			}
			return nil
		})
	}
	_ = group.Wait() // Each excerpt holds its own error.
	if errors.Is(ctx.Err(), context.Canceled) {
		return "", ctx.Err()
	}
	if len(sources) > 0 && !slices.ContainsFunc(excerpts, func(e *excerpt) bool { return e.opened }) {
		return "", excerpts[0].err
	}
	return render(sources, excerpts), nil
}

func newSelection(q Query) (*selection, error) {
	switch {
	case q.Tail > MaxTail:
		return nil, fmt.Errorf("tail is at most %d: use grep, or until for earlier lines", MaxTail)
	case q.Context < 0 || q.Context > MaxContext:
		return nil, fmt.Errorf("context must be from 0 to %d", MaxContext)
	case !q.Until.IsZero() && q.Since.After(q.Until):
		return nil, errors.New("since is later than until: swap them (an age counts back from now)")
	}
	q.Tail = cmp.Or(max(q.Tail, 0), DefaultTail)
	q.MaxBytes = cmp.Or(max(q.MaxBytes, 0), DefaultMaxBytes)
	sel := &selection{Query: q}
	if q.Grep == "" {
		sel.Context = 0
	} else {
		var err error
		if sel.pattern, err = Compile(q.Grep); err != nil {
			return nil, fmt.Errorf("grep: %w", err)
		}
	}
	// Fewer lines may each be longer, but one must always fit beside the notes.
	room := q.MaxBytes * 3 / 4
	sel.lineLimit = max(min(minLineLimit, q.MaxBytes/4), room/(q.Tail*(2*sel.Context+1))-256)
	return sel, nil
}
