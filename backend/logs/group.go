package logs

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// maxGroups bounds the groups of each level, so that noise cannot crowd out an error.
	maxGroups = 1000
	// groupLine is how much of a line a group keeps, and compares.
	groupLine = 600
)

// Group is the messages of a log that differ only in numbers, ids and times.
type Group struct {
	// Text is the newest of them, and Trace its stack trace.
	Text        string
	Trace       []string
	Level       Level
	Stderr      bool
	Count       int
	First, Last time.Time

	// order counts the messages up to its newest.
	order int
}

// Digest is a log made short.
type Digest struct {
	// Groups are in the order of their last messages.
	Groups []*Group
	// Lines counts what was read, and Ungrouped the messages of kinds past the limit.
	Lines, Ungrouped int
	// Partial is set if the window's tail left out earlier lines of its time range.
	Partial bool
}

// Summarise groups a window of a log; with a pattern, which needs a window with no tail,
// only the messages that match it. With an error it returns what it had read.
func Summarise(ctx context.Context, src Source, window Window, pattern *Pattern) (Digest, error) {
	body, err := src.Open(ctx, window)
	if err != nil {
		return Digest{}, err
	}
	defer body.Close()
	g := &grouper{pattern: pattern}
	for level := range g.groups {
		g.groups[level] = map[string]*Group{}
	}
	scanner := NewScanner(body, src.TTY, src.Masker)
	for scanner.Scan() {
		line := scanner.Line()
		if line.Time.Before(window.Since) || !window.Until.IsZero() && line.Time.After(window.Until) {
			continue
		}
		line.MayBeFragment = line.MayBeFragment && window.Tail >= 0
		g.add(line)
	}
	g.digest.Partial = window.Tail >= 0 && scanner.Entries() >= window.Tail
	return g.finish(!g.digest.Partial && scanner.Err() == nil), scanner.Err()
}

type grouper struct {
	pattern *Pattern
	digest  Digest
	groups  [Fatal + 1]map[string]*Group
	// open is the unfinished message of stdout and of stderr, and matched whether the pattern is in it.
	open    [2]*message
	matched [2]bool
	// doubtful are the first messages of a tail, which can start inside a line, after the name of a
	// secret. Whether it did is known only at the end.
	doubtful []*message
	closed   int
	key      []byte
}

func (g *grouper) add(line Line) {
	g.digest.Lines++
	stream := 0
	if line.Stderr {
		stream = 1
	}
	matched := g.pattern == nil || g.pattern.matchLine(&line)
	text := string(appendCut(nil, line, groupLine, 0))
	if strings.TrimSpace(text) == "" {
		return
	}
	if r := g.open[stream]; r != nil && r.continues(text, line.Time) {
		r.add(text, line.Time)
		r.doubtful = r.doubtful || line.MayBeFragment
		g.matched[stream] = g.matched[stream] || matched
		return
	}
	g.close(stream)
	r := &message{head: text, stderr: line.Stderr, time: line.Time, last: line.Time, python: strings.HasPrefix(text, "Traceback (most recent call last)")}
	r.level, r.doubtful = LevelOf(text), line.MayBeFragment
	g.open[stream], g.matched[stream] = r, matched
}

func (g *grouper) close(stream int) {
	r := g.open[stream]
	if g.open[stream] = nil; r == nil || !g.matched[stream] {
		return
	}
	g.closed++
	if r.order = g.closed; !r.doubtful {
		g.count(r)
	} else if len(g.doubtful) < maxGroups {
		g.doubtful = append(g.doubtful, r)
	}
}

func (g *grouper) count(r *message) {
	level := r.level
	if len(r.trace) > 0 {
		level = max(level, Warning)
	}
	// A 404 differs from a 200 only in a number.
	g.key = appendShape(strconv.AppendBool(append(g.key[:0], byte(httpStatus(r.head)/100)), r.stderr), r.head)
	groups := g.groups[level]
	group := groups[string(g.key)]
	if group == nil {
		if len(groups) == maxGroups {
			g.forgetOlderHalf(groups)
		}
		group = &Group{Level: level, Stderr: r.stderr, First: r.time}
		groups[string(g.key)] = group
	}
	if group.Count++; r.time.Before(group.First) {
		group.First = r.time
	}
	if r.order > group.order {
		group.Text, group.Trace, group.Last, group.order = r.head, r.traceLines(), r.time, r.order
	}
}

// forgetOlderHalf makes room, since the end of a log is what explains the present.
func (g *grouper) forgetOlderHalf(groups map[string]*Group) {
	orders := make([]int, 0, len(groups))
	for _, group := range groups {
		orders = append(orders, group.order)
	}
	slices.Sort(orders)
	for key, group := range groups {
		if group.order < orders[len(orders)/2] {
			g.digest.Ungrouped += group.Count
			delete(groups, key)
		}
	}
}

func (g *grouper) finish(fromTheStart bool) Digest {
	g.close(0)
	g.close(1)
	if fromTheStart {
		for _, r := range g.doubtful {
			g.count(r)
		}
	}
	for _, groups := range g.groups {
		g.digest.Groups = slices.AppendSeq(g.digest.Groups, maps.Values(groups))
	}
	slices.SortFunc(g.digest.Groups, func(a, b *Group) int { return cmp.Or(a.Last.Compare(b.Last), a.order-b.order) })
	return g.digest
}

// appendShape appends a line with # for each run of numbers, ids and parts of a time.
func appendShape(dst []byte, line string) []byte {
	const calendar = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec Mon Tue Wed Thu Fri Sat Sun"
	// variable is set while only punctuation has followed a #, at mark.
	variable, mark := false, 0
	for i := 0; i < len(line); {
		end, digits, hex := i, false, true
		for ; end < len(line) && (isDigit(line[end]) || 'a' <= line[end]|0x20 && line[end]|0x20 <= 'z'); end++ {
			digits = digits || isDigit(line[end])
			hex = hex && line[end]|0x20 <= 'f'
		}
		word := line[i:end]
		switch {
		case word == "":
			dst, end = append(dst, line[i]), i+1
			variable = variable && strings.IndexByte(" -:./,_+", line[i]) >= 0
		case digits, hex && len(word) >= 4 && (variable && line[i-1] == '-' || len(word) >= 8), len(word) == 3 && word[0] < 'a' && strings.Contains(calendar, word):
			if !variable {
				variable, mark = true, len(dst)
			}
			dst = append(dst[:mark], '#')
		default:
			dst, variable = append(dst, word...), false
		}
		i = end
	}
	return dst
}
