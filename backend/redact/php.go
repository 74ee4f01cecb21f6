package redact

import "strings"

// phpTraceLen is how much of a string argument PHP prints in a stack trace, before three dots.
const phpTraceLen = 15

// phpCall masks the password among the arguments of a call that opens a connection, in PHP's
// stack traces and its source. The function's name is line[start:end].
func (s *scanner) phpCall(start, end int) {
	near := s.line[:min(len(s.line), end+maxHarmless)]
	i := skip(near, end+1, isSpace)
	position, ok := passwordPosition(near[:start], near[start:end], near[i:])
	if !ok {
		return
	}
	for range position {
		if open := skipQuote(near, i); open > i {
			i = closingQuote(near, open, near[open-1], open-1-i)
		}
		comma := strings.IndexByte(near[i:], ',')
		if comma < 0 {
			return
		}
		i = skip(near, i+comma+1, isSpace)
	}
	if skipQuote(near, i) > i {
		s.value(password, i, bounds{})
	}
}

// passwordPosition returns which argument of a function is a password, counting from 0.
func passwordPosition(before, function, arguments string) (position int, ok bool) {
	// Whatever takes a PDO address passes on the user and the password after it.
	if open := skipQuote(arguments, 0); open > 0 {
		end := skip(arguments, open, isLower)
		if at(arguments, end) == ':' && listed(" mysql pgsql sqlsrv dblib oci odbc firebird ", arguments[open:end]) &&
			at(arguments, skip(arguments, end+1, isWord)) == '=' {
			return 2, true
		}
	}
	switch function {
	case "mysqli", "mysqli_connect", "mysql_connect":
		return 2, true
	case "mysqli_real_connect":
		return 3, true
	case "__construct", "connect", "real_connect":
		return 2, strings.HasSuffix(before, "mysqli->")
	case "auth":
		return 0, hasSuffixFold(before, "redis->")
	}
	return 0, false
}
