package triage

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"sync"
	"time"

	"mcpops/backend/logs"
)

// mostLines is how many kinds of log line a finding shows.
const mostLines = 3

// worst returns the gravest and newest of the groups that pass a test, in that order.
func (f *Facts) worst(test func(*logs.Group) bool) []*logs.Group {
	var groups []*logs.Group
	for _, g := range slices.Backward(f.Log) {
		if test(g) {
			groups = append(groups, g)
		}
	}
	slices.SortStableFunc(groups, func(a, b *logs.Group) int { return cmp.Compare(b.Level, a.Level) })
	return groups[:min(len(groups), mostLines)]
}

func (f *Facts) errors() []*logs.Group {
	return f.worst(func(g *logs.Group) bool { return g.Level >= logs.Error })
}

// lastWords returns the errors, wherever in the log they are. Without any, it returns the last line
// and the rarest ones: what a program says once before it dies is not its noise.
func (f *Facts) lastWords() []*logs.Group {
	if errors := f.errors(); len(errors) > 0 || len(f.Log) == 0 {
		return errors
	}
	rest := slices.Clone(f.Log[:len(f.Log)-1])
	slices.Reverse(rest)
	slices.SortStableFunc(rest, func(a, b *logs.Group) int { return cmp.Or(cmp.Compare(b.Level, a.Level), a.Count-b.Count) })
	return append(rest[:min(len(rest), mostLines-1)], f.Log[len(f.Log)-1])
}

// compiled holds the rules' expressions, each made at its first use.
var compiled sync.Map

// logged returns the warnings and errors that match an expression. A line that only mentions
// the words, such as a request in an access log, is neither.
func (f *Facts) logged(expression string) []*logs.Group {
	known, _ := compiled.Load(expression)
	pattern, ok := known.(*regexp.Regexp)
	if !ok {
		pattern = regexp.MustCompile(expression)
		compiled.Store(expression, pattern)
	}
	return f.worst(func(g *logs.Group) bool { return g.Level >= logs.Warning && pattern.MatchString(g.Text) })
}

// signature is a rule for a kind of log line, in a container that runs or has failed.
func (f *Facts) signature(expression, what, next string) *Finding {
	lines := f.logged(expression)
	if len(lines) == 0 || !f.State.Live() && !f.failing() {
		return nil
	}
	last := slices.MaxFunc(lines, func(a, b *logs.Group) int { return a.Last.Compare(b.Last) }).Last
	finding := &Finding{Severity: Warning, Summary: fmt.Sprintf("%s, last %s ago", what, brief(f.Now.Sub(last))), Lines: lines, Next: next}
	if f.failing() {
		finding.Severity = Failure
	}
	return finding
}

func fullDisk(f *Facts) *Finding {
	return f.signature(`(?i)no space left on device|disk quota exceeded|disk (?:is )?full|not enough (?:disk )?space|errno[:= ]+28\b`, "its log reports a full disk",
		"docker_inspect shows its mounts, and docker_list_resources kind=disk what can be reclaimed")
}

func phpFatalErrors(f *Facts) *Finding {
	return f.signature(`PHP (?:Fatal|Parse) error|^(?:Fatal|Parse) error: .* on line \d`, "PHP fatal errors in its log", "fix the file and line that PHP names")
}

func phpPoolFull(f *Facts) *Finding {
	return f.signature(`server reached (?:pm\.)?max_children`, "a PHP-FPM pool ran out of workers (pm.max_children)",
		"php_fpm_status shows whether it is still full, and whether memory allows more")
}

// ongoingErrors finds a container that is up and keeps failing at something.
func ongoingErrors(f *Facts) *Finding {
	const often, lately = 5, time.Minute
	if !f.is("running") || f.looping() || f.unhealthy() || cmp.Or(fullDisk(f), phpFatalErrors(f), dependencyDown(f)) != nil {
		return nil
	}
	lines := f.worst(func(g *logs.Group) bool {
		// A line of a new kind after the last error, such as "connected", suggests that it has passed.
		passed := slices.ContainsFunc(f.Log, func(later *logs.Group) bool { return later.Level < logs.Error && later.First.After(g.Last) })
		return g.Level >= logs.Error && g.Count >= often && g.Last.Sub(g.First) >= time.Second && f.Now.Sub(g.Last) < lately && !passed
	})
	if len(lines) > 0 {
		return &Finding{Severity: Warning, Summary: "it is up, but keeps logging errors", Lines: lines, Next: "docker_get_logs group=true"}
	}
	if lines = f.errors(); len(lines) > 0 {
		return &Finding{Severity: Note, Summary: "its recent log has lines that sound like errors", Lines: lines[:1]}
	}
	return nil
}
