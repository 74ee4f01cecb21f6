package logs

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// Level is how bad a line sounds.
type Level int

// The levels.
const (
	Info Level = iota
	Warning
	Error
	Fatal
)

type levelPatterns struct{ request, status, stated, fatal, failure, harmless *regexp.Regexp }

var levels = sync.OnceValue(func() levelPatterns {
	return levelPatterns{
		request: regexp.MustCompile(`\b(?:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS) /\S*(?: HTTP/[\d.]+)?"? ([1-5]\d\d)\b`),
		status:  regexp.MustCompile(`(?i)\bstatus(?:_?code)?"?[=:] ?"?([1-5]\d\d)\b`),
		// A level is stated in capitals, in brackets, as a field, or before a colon.
		stated: regexp.MustCompile(`\b(TRACE|DEBUG|DBG|INFO|INF|NOTICE|LOG|WARN|WARNING|WRN|ERROR|ERR|SEVERE|CRIT|CRITICAL|ALERT|EMERG|FATAL|FTL|PANIC)\b` +
			`|(?i:(?:\[(?:\w+:)?|\b(?:level|lvl|severity|level_name)"?[=:] ?"?)(trace|debug|info|notice|note|system|warn|warning|error|crit|critical|alert|emerg|fatal|panic)\b` +
			`|(?:^|\s)(debug|info|notice|warn|warning|deprecated|error|fatal|panic):)`),
		fatal: regexp.MustCompile(`(?i)\b(?:fatal|parse) error\b|\bsegmentation fault\b|\bsegfault\b|\bcore dumped\b|\bpanicked at\b|\buncaught\b|\bunhandled (?:exception|rejection)|^Traceback \(|^Exception in thread|^Killed$`),
		failure: regexp.MustCompile(`(?i)\berrors?\b|\w(?:error|exception)\b|\bexception\b|\bfail(?:ed|ure|s)?\b|\b(?:cannot|can't|could ?not|couldn't|unable to)\b|\b(?:denied|refused|missing|invalid|aborted|aborting|unreachable)\b` +
			`|\bnot (?:found|set|permitted|defined)\b|\bno such\b|\btimed out\b|\bout of memory\b|\bno space left\b|\bquota exceeded\b|\balready in use\b|\bread-only file system\b|\btoo many\b|\bis required\b|\bmust be\b|\bbad address\b|(?-i:\bE(?:CONN\w+|NOENT|ACCES|NOSPC|NOMEM|ADDRINUSE|NOTFOUND|TIMEDOUT)\b)`),
		harmless: regexp.MustCompile(`(?i)\b(?:0|no|zero|without) (?:errors?|failures?|failed)\b|\b(?:errors?|failures?|failed)"?[=:] ?(?:0\b|nil|null|none|false|<nil>|""|\[\])|\berror[._-]\w+|[/_-]errors?\b`),
	}
})

// httpStatus returns the status in a line of an access log, or 0.
func httpStatus(line string) int {
	var match []string
	// The expressions are far slower than these searches, and most lines need neither.
	if strings.Contains(line, " /") {
		match = levels().request.FindStringSubmatch(line)
	}
	if match == nil && strings.Contains(line, "tatus") && strings.Contains(line, "/") {
		match = levels().status.FindStringSubmatch(line)
	}
	if match == nil {
		return 0
	}
	status, _ := strconv.Atoi(match[1])
	return status
}

// LevelOf judges a line. What the line says of itself outranks the words in it, so that
// "INFO 0 errors" and a request for /error.png raise no alarm.
func LevelOf(line string) Level {
	patterns := levels()
	// PHP-FPM passes on its workers' messages as notices and warnings of its own.
	line = unwrap(line)
	stated := patterns.stated.FindStringSubmatch(line)
	status := httpStatus(line)
	switch {
	case status >= 500:
		return Error
	case status > 0 && (stated == nil || strings.Contains(line[:strings.Index(line, stated[0])], " /")):
		return Info
	case stated != nil:
		level := levelNamed(strings.ToLower(stated[1] + stated[2] + stated[3]))
		if level == Error && patterns.fatal.MatchString(line) {
			return Fatal
		}
		return level
	case patterns.fatal.MatchString(line):
		return Fatal
	case patterns.failure.MatchString(patterns.harmless.ReplaceAllString(line, "")):
		return Error
	default:
		return Info
	}
}

func levelNamed(word string) Level {
	switch word {
	case "warn", "warning", "wrn", "deprecated":
		return Warning
	case "error", "err", "severe":
		return Error
	case "crit", "critical", "alert", "emerg", "fatal", "ftl", "panic":
		return Fatal
	default:
		return Info
	}
}

// unwrap returns a PHP worker's own words from a line of PHP-FPM's log.
func unwrap(line string) string {
	for _, wrapper := range []string{`said into stderr: "`, `said into stdout: "`, "PHP message: "} {
		if _, inner, ok := strings.Cut(line, wrapper); ok {
			line = inner
		}
	}
	return line
}
