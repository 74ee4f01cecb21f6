package logs

import (
	"context"
	"slices"
	"strings"
	"time"
)

const (
	// maxGroups bounds the groups of each level, so that noise cannot crowd out an error.
	maxGroups = 1000
	// groupLine is how much of a line a group keeps, and compares.
	groupLine   = 600
	cutMarkRoom = 80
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
}

// Digest is a log made short.
type Digest struct {
	// Groups are in the order of their last messages.
	Groups []*Group
	// Lines counts what was read, and Ungrouped the messages of kinds past the limit.
	Lines, Ungrouped int
}

// Summarise groups a window of a log; with a pattern, which needs a window with no tail,
// only the messages that match it. With an error it returns what it had read.
func Summarise(ctx context.Context, src Source, window Window, pattern *Pattern) (Digest, error) {
	body, err := src.Open(ctx, window)
	if err != nil {
		return Digest{}, err
	}
	defer body.Close()
	g := &grouper{groups: map[string]*Group{}, order: map[*Group]int{}, pattern: pattern}
	scanner := NewScanner(body, src.TTY, src.Masker)
	// A tail can start inside a line, after the name of a secret. Whether it did is known only at
	// the end, so its lines wait here.
	var waiting []Line
	whole := window.Tail < 0
	for scanner.Scan() {
		line := scanner.Line()
		if line.Time.Before(window.Since) || !window.Until.IsZero() && line.Time.After(window.Until) {
			continue
		}
		if whole {
			g.add(line)
			continue
		}
		line.Text, line.Dropped, line.Overwritten = appendCut(nil, line, groupLine-cutMarkRoom, 0), 0, nil
		waiting = append(waiting, line)
	}
	for _, line := range waiting {
		if !line.MayBeFragment || scanner.Entries() < window.Tail {
			g.add(line)
		}
	}
	return g.finish(), scanner.Err()
}

type grouper struct {
	pattern *Pattern
	digest  Digest
	groups  map[string]*Group
	order   map[*Group]int
	kinds   [Fatal + 1]int
	// open is the unfinished message of stdout and of stderr, and matched whether the pattern is in it.
	open    [2]*message
	matched [2]bool
	closed  int
	key     []byte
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
		g.matched[stream] = g.matched[stream] || matched
		return
	}
	g.close(stream)
	r := &message{head: text, stderr: line.Stderr, time: line.Time, last: line.Time, python: strings.HasPrefix(text, "Traceback (most recent call last)")}
	r.level = func() Level { return LevelOf(text) }
	g.open[stream], g.matched[stream] = r, matched
}

func (g *grouper) close(stream int) {
	r := g.open[stream]
	if g.open[stream] = nil; r == nil || !g.matched[stream] {
		return
	}
	// A 500 differs from a 200 only in a number.
	g.key = appendShape(append(g.key[:0], byte(stream), byte(httpStatus(r.head)/100)), r.head)
	group := g.groups[string(g.key)]
	if group == nil {
		level := r.level()
		if len(r.trace) > 0 {
			level = max(level, Warning)
		}
		if g.kinds[level]++; g.kinds[level] > maxGroups {
			g.digest.Ungrouped++
			return
		}
		group = &Group{Level: level, Stderr: r.stderr, First: r.time}
		g.groups[string(g.key)] = group
		g.digest.Groups = append(g.digest.Groups, group)
	}
	g.closed++
	group.Text, group.Trace, group.Last, group.Count, g.order[group] = r.head, r.traceLines(), r.time, group.Count+1, g.closed
}

func (g *grouper) finish() Digest {
	g.close(0)
	g.close(1)
	slices.SortFunc(g.digest.Groups, func(a, b *Group) int {
		if by := a.Last.Compare(b.Last); by != 0 {
			return by
		}
		return g.order[a] - g.order[b]
	})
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
