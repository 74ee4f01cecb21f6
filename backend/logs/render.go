package logs

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"mcpops/backend/plain"
)

const (
	clock       = time.TimeOnly
	legend      = " (! marks stderr)"
	dateLineLen = len("# 2006-01-02 UTC\n")
	maxWarnings = 5
)

// row is one line of output: an entry and its repeats.
type row struct {
	first   *entry
	last    *entry
	count   int
	matches int
	gap     bool // lines were skipped before it
}

func (q *selection) render(sources []Source, excerpts []*excerpt) string {
	var scanned, matched, partial int
	for _, e := range excerpts {
		scanned, matched, partial = scanned+e.scanned, matched+e.matched, partial+e.partial
	}
	notes := warnings(sources, excerpts)
	switch {
	case q.pattern != nil && scanned > 0:
		notes = q.summary(scanned, matched, partial) + notes
	case scanned == 0 && notes == "" && q.Since.IsZero() && q.Until.IsZero():
		notes = "[no log lines]\n"
	case scanned == 0 && notes == "":
		notes = "[no log lines in this time range]\n"
	}

	rows := q.fold(q.merge(excerpts))
	named := len(sources) > 1
	out := appendRows([]byte(notes), rows, named)
	if wanted := min(matched, q.Tail); len(out) > q.MaxBytes || matches(rows) < wanted {
		room := q.MaxBytes - len(notes) - len(q.truncation(wanted, time.Unix(0, 1)))
		rows = newestThatFit(rows, room, named)
		var until time.Time
		if len(rows) > 0 {
			until = rows[0].first.time.Add(-time.Nanosecond)
		}
		out = appendRows([]byte(notes+q.truncation(wanted-matches(rows), until)), rows, named)
	}
	// Only a budget too small for the notes is still exceeded.
	return strings.TrimSuffix(string(out[:boundary(out, min(len(out), q.MaxBytes))]), "\n")
}

func (q *selection) summary(scanned, matched, partial int) string {
	s := fmt.Sprintf("[grep: %d of %d lines matched", matched, scanned)
	if matched > q.Tail {
		s += fmt.Sprintf("; these are the last %d", q.Tail)
	}
	if partial > 0 {
		s += fmt.Sprintf("; %d too long to search to the end", partial)
	}
	return s + "]\n"
}

func (q *selection) truncation(left int, until time.Time) string {
	what := strconv.Itoa(left) + " earlier lines"
	switch {
	case left == 0:
		what = "earlier context"
	case q.pattern != nil:
		what = strconv.Itoa(left) + " earlier matches"
	}
	if until.IsZero() {
		return "[truncated: " + what + "]\n"
	}
	return "[truncated: " + what + "; get them with until=" + until.UTC().Format(time.RFC3339Nano) + "]\n"
}

func warnings(sources []Source, excerpts []*excerpt) string {
	var out strings.Builder
	failed := 0
	for i, e := range excerpts {
		if e.err == nil {
			continue
		}
		if failed++; failed > maxWarnings {
			continue
		}
		what, cause := "is incomplete", e.err.Error()
		if !e.opened {
			what = "could not be read"
		} else if errors.Is(e.err, io.ErrUnexpectedEOF) {
			cause = "the stream was cut"
		}
		fmt.Fprintf(&out, "[warning: the log of %s %s: %.200s]\n", plain.Line(e.name), what, sources[i].Masker.Text(plain.Line(cause)))
	}
	if failed > maxWarnings {
		fmt.Fprintf(&out, "[warning: %d more logs failed]\n", failed-maxWarnings)
	}
	return out.String()
}

// merge returns the last Tail matches of all sources with their context, by time.
func (q *selection) merge(excerpts []*excerpt) []*entry {
	var all []*entry
	for _, e := range excerpts {
		for i := range e.entries {
			all = append(all, &e.entries[i])
		}
	}
	if len(excerpts) > 1 {
		slices.SortStableFunc(all, func(a, b *entry) int { return a.order.Compare(b.order) })
	}
	from := make(map[*excerpt]int, len(excerpts)) // each source's first line to show
	left := q.Tail
	for _, e := range slices.Backward(all) {
		switch start, shown := from[e.source]; {
		case e.match && left > 0:
			from[e.source], left = e.number-q.Context, left-1
		case e.match && shown:
			from[e.source] = max(start, e.number+1)
		}
	}
	return slices.DeleteFunc(all, func(e *entry) bool {
		start, shown := from[e.source]
		return !shown || e.number < start
	})
}

// fold joins neighbours that differ only in time.
func (q *selection) fold(entries []*entry) []row {
	rows := make([]row, 0, len(entries))
	lastShown := map[*excerpt]int{}
	for _, e := range entries {
		gap := false
		if q.Context > 0 {
			n, ok := lastShown[e.source]
			gap, lastShown[e.source] = ok && e.number > n+1, e.number
		}
		if n := len(rows); n == 0 || gap || !repeats(rows[n-1].first, e) {
			rows = append(rows, row{first: e, gap: gap})
		}
		r := &rows[len(rows)-1]
		r.last, r.count = e, r.count+1
		if e.match {
			r.matches++
		}
	}
	return rows
}

func repeats(a, b *entry) bool {
	return a.source == b.source && a.stderr == b.stderr && a.text == b.text
}

func matches(rows []row) (n int) {
	for _, r := range rows {
		n += r.matches
	}
	return n
}

func newestThatFit(rows []row, room int, named bool) []row {
	room -= dateLineLen + len(legend)
	var line []byte
	for i, r := range slices.Backward(rows) {
		line = appendRow(line[:0], r, named)
		if room -= len(line); i+1 < len(rows) && !SameDay(r.first.time, rows[i+1].first.time) {
			room -= dateLineLen
		}
		if room < 0 {
			return rows[i+1:]
		}
	}
	return rows
}

func appendRows(dst []byte, rows []row, named bool) []byte {
	for i, r := range rows {
		if i == 0 || !SameDay(r.first.time, rows[i-1].first.time) {
			dst = r.first.time.AppendFormat(append(dst, "# "...), time.DateOnly+" UTC")
			if i == 0 && slices.ContainsFunc(rows, func(r row) bool { return r.first.stderr }) {
				dst = append(dst, legend...)
			}
			dst = append(dst, '\n')
		}
		r.gap = r.gap && i > 0
		dst = appendRow(dst, r, named)
	}
	return dst
}

// appendRow starts each line with its time, so that a log cannot forge a note.
func appendRow(dst []byte, r row, named bool) []byte {
	if r.gap {
		dst = append(dst, "--\n"...)
	}
	e := r.first
	dst = e.time.AppendFormat(dst, clock)
	if e.stderr {
		dst = append(dst, '!')
	}
	if named {
		dst = append(append(append(dst, ' '), plain.Line(e.source.name)...), '|')
	}
	if r.count > 1 {
		dst = strconv.AppendInt(append(dst, " [x"...), int64(r.count), 10)
		if !SameDay(e.time, r.last.time) {
			dst = r.last.time.AppendFormat(append(dst, " to "...), time.DateTime)
		} else if e.time.Unix() != r.last.time.Unix() {
			dst = r.last.time.AppendFormat(append(dst, " to "...), clock)
		}
		dst = append(dst, ']')
	}
	return append(append(append(dst, ' '), e.text...), '\n')
}

// SameDay reports whether two times fall on one date in UTC.
func SameDay(a, b time.Time) bool {
	const day = 24 * 60 * 60
	return a.Unix()/day == b.Unix()/day
}
