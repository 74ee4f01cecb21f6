package logs

import (
	"context"
	"time"
)

// entry is a line that may be shown.
type entry struct {
	source *excerpt
	time   time.Time
	order  time.Time // time, but never before that of the source's last line
	number int       // counts the source's lines
	text   string
	cost   int // the least that showing it takes; nothing for a repeat
	stderr bool
	match  bool // selected, and not just context
}

// excerpt is the newest part of what a query selects from one source.
type excerpt struct {
	name    string
	entries []entry
	cost    int // of entries
	kept    int // matches in entries
	scanned int
	matched int
	partial int    // lines too long to be searched to their end
	digest  Digest // in place of entries, for Query.Group
	shed    int    // groups dropped from digest
	opened  bool
	err     error
}

// selection is a checked Query.
type selection struct {
	Query
	pattern   *Pattern
	lineLimit int
}

// tailSlack is how many entries more than needed to ask for at first, so that
// the first, which may be the end of a split line, need not be shown.
const tailSlack = 4

// Window returns the part of a log that [Read] asks for first.
func (q Query) Window() Window {
	window := Window{Tail: -1, Since: q.Since, Until: q.Until}
	// The Engine takes the tail first, so it cannot help when lines are filtered.
	if q.Grep == "" && !q.Group && q.Until.IsZero() {
		window.Tail = q.Tail + tailSlack
	}
	return window
}

// collect reads one source.
func (q *selection) collect(ctx context.Context, src Source) *excerpt {
	for window := q.Window(); ; {
		e := &excerpt{name: src.Name}
		if q.fill(ctx, e, src, window) {
			return e
		}
		// The Engine counts the pieces of split lines, so too few lines came.
		if window.Tail *= 8; window.Tail > 1<<20 {
			window.Tail = -1
		}
	}
}

// fill reads a window into e, and reports whether it was wide enough.
func (q *selection) fill(ctx context.Context, e *excerpt, src Source, window Window) bool {
	body, err := src.Open(ctx, window)
	if err != nil {
		e.err = err
		return true
	}
	defer body.Close()
	e.opened = true

	var (
		scanner = NewScanner(body, src.TTY, src.Masker)
		before  = make([]Line, q.Context) // a ring of the last lines, already cut
		last    int                       // the number of the last line that was added
		after   int                       // lines of context still owed to the last match
		whole   int                       // lines since the last that may be a fragment
		text    []byte
	)
	for scanner.Scan() {
		line := scanner.Line()
		if whole++; line.MayBeFragment {
			whole = 0
		}
		if line.Time.Before(q.Since) || !q.Until.IsZero() && line.Time.After(q.Until) {
			continue
		}
		e.scanned++
		if line.Dropped > 0 {
			e.partial++
		}
		match := q.pattern == nil || q.pattern.matchLine(&line)
		switch {
		case match:
			for n := max(last+1, e.scanned-q.Context); n < e.scanned; n++ {
				q.add(e, before[n%q.Context], n, false)
			}
			e.matched, after = e.matched+1, q.Context
		case after > 0:
			after--
		default:
			if q.Context > 0 {
				slot := &before[e.scanned%q.Context]
				line.Text = appendCut(slot.Text[:0], line, q.lineLimit, 0)
				*slot = line
			}
			continue
		}
		focus := 0
		if match && q.pattern != nil && len(line.Text) > q.lineLimit {
			if at := q.pattern.re.FindIndex(line.Text); at != nil { // An anchor can miss in joined states.
				focus = at[0]
			}
		}
		text = appendCut(text[:0], line, q.lineLimit, focus)
		line.Text, last = text, e.scanned
		q.add(e, line, e.scanned, match)
	}
	e.err = scanner.Err()
	return window.Tail < 0 || e.err != nil || scanner.Entries() < window.Tail || whole >= q.Tail
}

// add appends a line, and forgets the oldest ones once they cannot be shown.
func (q *selection) add(e *excerpt, line Line, number int, match bool) {
	next := entry{source: e, time: line.Time, order: line.Time, number: number, stderr: line.Stderr, match: match}
	var prev entry
	if n := len(e.entries); n > 0 {
		prev = e.entries[n-1]
	}
	if next.order.Before(prev.order) {
		next.order = prev.order
	}
	if next.text = prev.text; prev.source == nil || prev.text != string(line.Text) {
		next.text, next.cost = string(line.Text), len(line.Text)+len(clock)
	}
	e.entries, e.cost = append(e.entries, next), e.cost+next.cost
	if match {
		e.kept++
	}
	for e.kept > q.Tail || e.cost-e.entries[0].cost > 2*q.MaxBytes {
		if e.entries[0].match {
			e.kept--
		}
		e.cost -= e.entries[0].cost
		e.entries = e.entries[1:]
	}
}
