package logs

import "strings"

// soundOf judges a line by its words alone.
func soundOf(line, lower string) Level {
	if line == "Killed" || startsWithAny(line, "Traceback (", "Exception in thread") {
		return Fatal
	}
	level := Info
	for at, word := range words(lower) {
		if sound := soundOfWord(word, lower[at+len(word):]); sound > level && !denied(lower, at, word) {
			level = sound
		}
	}
	return level
}

func soundOfWord(word, after string) Level {
	followedBy := func(level Level, rests ...string) Level {
		if startsWithAny(after, rests...) {
			return level
		}
		return Info
	}
	switch word {
	case "segfault", "uncaught", "panicked":
		return Fatal
	case "fatal", "parse":
		return followedBy(Fatal, " error", " config")
	case "segmentation", "core", "unhandled":
		return followedBy(Fatal, " fault", " dumped", " exception", " rejection")
	case "errors", "fail", "fails", "failed", "failure", "cannot", "unable", "denied", "refused", "missing", "invalid", "aborted", "aborting", "unreachable",
		"econnrefused", "econnreset", "enoent", "eacces", "enospc", "enomem", "emfile", "eaddrinuse", "enotfound", "etimedout":
		return Error
	case "can", "could", "couldn":
		return followedBy(Error, "'t ", " not ")
	case "not":
		return followedBy(Error, " found", " set", " permitted", " defined")
	case "no":
		return followedBy(Error, " such ", " space left", " route to")
	case "timed", "out", "quota", "already", "only", "too", "is", "must", "bad", "disk":
		return followedBy(Error, " out", " of memory", " exceeded", " in use", " file system", " many ", " required", " be set", " address", " full")
	}
	if strings.HasSuffix(word, "error") && !strings.HasSuffix(word, "_error") || strings.HasSuffix(word, "exception") {
		return Error
	}
	return Info
}

// denied reports whether a word is only mentioned: counted as none, or part of a path or a name.
func denied(lower string, at int, word string) bool {
	before, after := lower[:at], lower[at+len(word):]
	if endsWithAny(" "+before[max(0, at-len("without ")):], " 0 ", " no ", " zero ", " without ", "/", "-") {
		return true
	}
	if len(after) > 1 && (after[0] == '.' || after[0] == '-') && 'a' <= after[1] && after[1] <= 'z' {
		return true
	}
	if after = strings.TrimPrefix(after, `"`); !startsWithAny(after, "=", ":") {
		return false
	}
	value := strings.TrimPrefix(after[1:], " ")
	if end := strings.IndexAny(value, " ,;})"); end >= 0 {
		// "error: nil map" goes on to say something.
		if after[0] == ':' && value[end] == ' ' && value[:end] != "0" {
			return false
		}
		value = value[:end]
	}
	switch value {
	case "0", "nil", "null", "none", "false", "<nil>", `""`, "[]":
		return true
	default:
		return false
	}
}
