package logs

import (
	"iter"
	"slices"
	"strings"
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

// LevelOf judges a line. What the line says of itself outranks the words in it, so that
// "INFO 0 errors" and a request for /error.png raise no alarm. It runs for every line of a
// log, so it looks up words: regular expressions take many times as long.
func LevelOf(line string) Level {
	// PHP-FPM passes on its workers' messages as notices and warnings of its own.
	line = unwrap(line)
	lower := lowerASCII(line)
	stated, at := statedLevel(line, lower)
	switch status := httpStatus(line); {
	case status >= 500:
		return Error
	case status > 0 && (at < 0 || strings.Contains(line[:at], " /")):
		return Info
	case at < 0:
		return soundOf(line, lower)
	case stated == Error:
		return max(Error, soundOf(line, lower))
	case strings.HasPrefix(line[at:], "LOG:  could not"):
		// PostgreSQL reports its own troubles, a full disk among them, at this level.
		return Warning
	default:
		return stated
	}
}

// lowerASCII keeps every byte in its place, which strings.ToLower does not.
func lowerASCII(line string) string {
	lower := []byte(line)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] = c | 0x20
		}
	}
	return string(lower)
}

// words yields the words of a line in lower case, with their places.
func words(lower string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for i := 0; i < len(lower); i++ {
			start := i
			for i < len(lower) && ('a' <= lower[i] && lower[i] <= 'z' || isDigit(lower[i]) || lower[i] == '_') {
				i++
			}
			if i > start && !yield(start, lower[start:i]) {
				return
			}
		}
	}
}

// statedLevel returns the first level that a line gives in capitals, in brackets, as a field or
// before a colon, and its place. That is -1 if there is none.
func statedLevel(line, lower string) (Level, int) {
	var previous string
	for at, word := range words(lower) {
		before, after := line[:at], line[at+len(word):]
		field := isLevelField(previous, before)
		if previous = word; field {
			if level, ok := levelCoded(word); ok {
				return level, at
			}
		}
		// Kubernetes' klog starts a line with a letter and the date: E0102.
		if at == 0 && len(word) == 5 && line[0] < 'a' && strings.Trim(word[1:], "0123456789") == "" && strings.HasPrefix(after, " ") {
			if level, ok := levelCoded(word[:1]); ok {
				return level, at
			}
		}
		level, ok := levelNamed(word)
		if !ok {
			continue
		}
		capitals := !strings.ContainsFunc(line[at:at+len(word)], func(r rune) bool { return r >= 'a' })
		bracketed := strings.HasPrefix(after, "]") && (strings.HasSuffix(before, "[") || strings.HasSuffix(before, ":"))
		labelled := strings.HasPrefix(after, ":") && (at == 0 || line[at-1] == ' ') && word != "log" && word != "system" && word != "trace" && !denied(lower, at, word)
		if field || bracketed || labelled || capitals && !strings.HasPrefix(after, "=") {
			return level, at
		}
	}
	return Info, -1
}

// isLevelField reports whether the value of a level's field comes next.
func isLevelField(key, before string) bool {
	switch key {
	case "level", "lvl", "severity", "level_name", "levelname":
		return strings.ContainsAny(before[max(0, len(before)-3):], "=:")
	default:
		return strings.HasSuffix(before, `"s":"`) // MongoDB's
	}
}

func levelNamed(word string) (Level, bool) {
	switch word {
	case "trace", "debug", "dbg", "debu", "info", "inf", "notice", "note", "system", "log":
		return Info, true
	case "warn", "warning", "wrn", "deprecated":
		return Warning, true
	case "error", "err", "erro", "severe":
		return Error, true
	case "crit", "critical", "alert", "emerg", "fatal", "fata", "ftl", "panic":
		return Fatal, true
	default:
		return Info, false
	}
}

// levelCoded reads the numbers of pino and bunyan, and the letters of klog and MongoDB.
func levelCoded(word string) (Level, bool) {
	switch word {
	case "10", "20", "30", "i":
		return Info, true
	case "40", "w":
		return Warning, true
	case "50", "e":
		return Error, true
	case "60", "f":
		return Fatal, true
	default:
		return Info, false
	}
}

// httpStatus returns the status in a line of an access log, or 0.
func httpStatus(line string) int {
	if before, rest, ok := strings.Cut(line, " /"); ok && endsWithAny(before, "GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS") {
		if _, rest, _ = strings.Cut(rest, " "); strings.HasPrefix(rest, "HTTP/") {
			_, rest, _ = strings.Cut(rest, " ")
		}
		if status := leadingStatus(rest); status > 0 {
			return status
		}
	}
	if _, rest, ok := strings.Cut(line, "tatus"); ok && strings.Contains(line, "/") {
		rest = strings.TrimPrefix(strings.TrimPrefix(rest, "_code"), "Code")
		if rest = strings.TrimPrefix(rest, `"`); startsWithAny(rest, "=", ":") {
			return leadingStatus(strings.TrimLeft(rest[1:], `" `))
		}
	}
	return 0
}

func leadingStatus(text string) (status int) {
	if len(text)-len(strings.TrimLeft(text, "0123456789")) != 3 || text[0] > '5' {
		return 0
	}
	return int(text[0]-'0')*100 + int(text[1]-'0')*10 + int(text[2]-'0')
}

func startsWithAny(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func endsWithAny(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}

// unwrap returns a PHP worker's own words from a line of PHP-FPM's log.
func unwrap(line string) string {
	for _, wrapper := range []string{`said into stderr: "`, `said into stdout: "`} {
		if _, inner, ok := strings.Cut(line, wrapper); ok {
			line = strings.TrimSuffix(inner, `"`)
		}
	}
	if _, inner, ok := strings.Cut(line, "PHP message: "); ok {
		return inner
	}
	return line
}
