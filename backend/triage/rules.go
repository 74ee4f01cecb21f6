package triage

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"mcpops/backend/logs"
)

// Severity orders findings.
type Severity int

// The severities. A note is worth knowing, but is nothing wrong.
const (
	Note Severity = iota
	Warning
	Failure
)

// Finding is one thing that a rule found. Summary states only what the facts show.
type Finding struct {
	Severity Severity
	Summary  string
	// Evidence is the engine's or a check's own words, and Lines are from the log.
	Evidence []string
	Lines    []*logs.Group
	Next     string
	// Because names the container whose trouble this follows from.
	Because string
	// Unknown is what the facts leave open, and keeps a report from an unqualified all-clear.
	Unknown string
}

// Rule looks at the facts, and nothing else. It returns nil if it has nothing to say.
type Rule func(*Facts) *Finding

// rules are in the order in which findings of one severity are shown: causes before their symptoms.
var rules = []Rule{
	startFailure,
	wontExecute,
	outOfMemory,
	fullDisk,
	heapExhausted,
	outOfProcesses,
	outOfFiles,
	dependencyDown,
	crashLoop,
	exited,
	failingHealthCheck,
	nearMemoryLimit,
	nearProcessLimit,
	phpFatalErrors,
	phpPoolFull,
	ongoingErrors,
	atRest,
}

// examine returns what the rules find, worst first.
func examine(f *Facts) []Finding {
	var findings []Finding
	shown := map[*logs.Group]bool{}
	for _, rule := range rules {
		if finding := rule(f); finding != nil {
			findings = append(findings, *finding)
		}
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(b.Severity, a.Severity) })
	for i := range findings {
		had := len(findings[i].Lines)
		findings[i].Lines = slices.DeleteFunc(slices.Clone(findings[i].Lines), func(g *logs.Group) bool { return shown[g] })
		for _, g := range findings[i].Lines {
			shown[g] = true
		}
		// Its evidence stands under an earlier finding, whose advice is the one to follow.
		if had > 0 && len(findings[i].Lines) == 0 && len(findings[i].Evidence) == 0 && findings[i].Because == "" {
			findings[i].Next = ""
		}
	}
	return findings
}

func times(n int) string {
	if n == 1 {
		return "once"
	}
	return fmt.Sprintf("%d times", n)
}

// brief gives a duration in its largest unit that loses little.
func brief(d time.Duration) string {
	switch {
	case d < 2*time.Minute:
		return fmt.Sprintf("%.0fs", max(d.Seconds(), 0))
	case d < 2*time.Hour:
		return fmt.Sprintf("%.0fm", d.Minutes())
	case d < 48*time.Hour:
		return fmt.Sprintf("%.0fh", d.Hours())
	default:
		return fmt.Sprintf("%.0fd", d.Hours()/24)
	}
}
