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
const mostLines = 5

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

// lastWords returns what may explain an end, most telling first. The gravest error can be an old one,
// the first of the final burst is often the cause of the others, and a cause need not sound like an error.
func (f *Facts) lastWords() []*logs.Group {
	if len(f.Log) == 0 {
		return nil
	}
	last := f.Log[len(f.Log)-1]
	errors := slices.DeleteFunc(slices.Clone(f.Log), func(g *logs.Group) bool { return g.Level < logs.Error })
	if len(errors) == 0 {
		// What a program says once before it dies is not its noise.
		rest := slices.Clone(f.Log)
		slices.Reverse(rest)
		slices.SortStableFunc(rest, func(a, b *logs.Group) int { return cmp.Or(cmp.Compare(b.Level, a.Level), a.Count-b.Count) })
		return distinct(slices.Concat(rest[:1], []*logs.Group{last}, rest[:min(len(rest), 3)]))
	}
	const burst = 2 * time.Second
	newest := errors[len(errors)-1]
	final := slices.DeleteFunc(errors, func(g *logs.Group) bool { return newest.Last.Sub(g.Last) > burst })
	lines := []*logs.Group{slices.MaxFunc(final, func(a, b *logs.Group) int { return cmp.Or(cmp.Compare(a.Level, b.Level), b.Count-a.Count) }), final[0], newest}
	if last.Count <= f.State.Restarts+1 {
		lines = append(lines, last)
	}
	return distinct(append(lines, f.errors()...))
}

func distinct(groups []*logs.Group) (kept []*logs.Group) {
	for _, g := range groups {
		if len(kept) < mostLines && !slices.Contains(kept, g) {
			kept = append(kept, g)
		}
	}
	return kept
}

// compiled holds the rules' expressions, each made at its first use.
var compiled sync.Map

func compile(expression string) *regexp.Regexp {
	known, _ := compiled.Load(expression)
	pattern, ok := known.(*regexp.Regexp)
	if !ok {
		pattern = regexp.MustCompile(expression)
		compiled.Store(expression, pattern)
	}
	return pattern
}

// logged returns the warnings and errors that match an expression. A line that only mentions
// the words, such as a request in an access log, is neither.
func (f *Facts) logged(expression string) []*logs.Group {
	pattern := compile(expression)
	return f.worst(func(g *logs.Group) bool {
		return g.Level >= logs.Warning && (pattern.MatchString(g.Text) || slices.ContainsFunc(g.Trace, pattern.MatchString))
	})
}

// signature is a rule for a kind of log line, in a container that runs or has failed.
func (f *Facts) signature(expression, what, next string) *Finding {
	lines := f.logged(expression)
	if len(lines) == 0 || !f.State.Live() && !f.failing() {
		return nil
	}
	last := slices.MaxFunc(lines, func(a, b *logs.Group) int { return a.Last.Compare(b.Last) }).Last
	finding := &Finding{Severity: Warning, Summary: fmt.Sprintf("%s, last %s ago", what, brief(f.Now.Sub(last))), Lines: lines, Next: next}
	// What was logged long before the end is not shown as its cause.
	if f.looping() || f.failing() && f.State.FinishedAt.Sub(last) < 5*time.Minute {
		finding.Severity = Failure
	}
	return finding
}

func fullDisk(f *Facts) *Finding {
	return f.signature(`(?i)no space left on device|disk quota exceeded|disk (?:is )?full|not enough (?:disk )?space|errno[:= ]+28\b`, "its log reports a full disk",
		"docker_inspect shows its mounts, and docker_list_resources kind=disk what can be reclaimed")
}

func heapExhausted(f *Facts) *Finding {
	return f.signature(`OutOfMemory(?:Error|Exception)|JavaScript heap out of memory|^MemoryError|runtime: out of memory|Allowed memory size of`,
		"its runtime reports that it ran out of memory", "raise the runtime's own limit (-Xmx, --max-old-space-size, memory_limit), or find what grows")
}

func outOfProcesses(f *Facts) *Finding {
	what := "its log reports that it cannot start a process or thread"
	if f.Limits.PIDs > 0 {
		what += fmt.Sprintf(" (its pids limit is %d)", f.Limits.PIDs)
	}
	return f.signature(`(?i)can(?:'t|not) fork|fork\b.*resource temporarily unavailable|(?:unable to|failed to|can't) (?:create|start) (?:new )?(?:native |OS )?thread`,
		what, "raise --pids-limit, or look for leaked processes")
}

func outOfFiles(f *Facts) *Finding {
	return f.signature(`(?i)too many open files`, "its log reports too many open files", "raise --ulimit nofile, or look for leaked files and connections")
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
	if !f.is("running") || f.looping() || f.unhealthy() || cmp.Or(fullDisk(f), heapExhausted(f), outOfProcesses(f), outOfFiles(f), phpFatalErrors(f), dependencyDown(f)) != nil {
		return nil
	}
	lines := f.worst(func(g *logs.Group) bool {
		// A line of a new kind after the last error, such as "connected", suggests that it has passed.
		passed := slices.ContainsFunc(f.Log, func(next *logs.Group) bool { return next.Level < logs.Error && next.First.After(g.Last) })
		return g.Level >= logs.Error && g.Count >= often && g.Last.Sub(g.First) >= time.Second && f.Now.Sub(g.Last) < lately && !passed
	})
	if len(lines) > 0 {
		return &Finding{Severity: Warning, Summary: "it is up, but keeps logging errors", Lines: lines, Next: "docker_get_logs group=true"}
	}
	if lines = f.errors(); len(lines) > 0 {
		return &Finding{Severity: Note, Summary: "its recent log has lines that sound like errors", Lines: lines[:min(len(lines), 2)]}
	}
	return nil
}
