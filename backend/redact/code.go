package redact

import "strings"

// lookups are functions whose first argument names a value.
const lookups = " env getenv getenv_docker config get fetch input post query string header cookie old session option get_option get_param getparameter "

// code masks the strings of an expression that gives a secret, as in env('DB_PASSWORD', 'x'),
// and keeps the rest, so that source stays readable. It reports whether one starts at from.
func (s *scanner) code(k kind, from int, b bounds) bool {
	near := s.line[:min(len(s.line), from+maxHarmless)]
	if !startsCode(near, from, b.php) {
		return false
	}
	var secrets []span
	i, depth := from, 0
	for ; i < len(near) && depth >= 0 && (depth > 0 || !oneOf(near[i], ",;")); i++ {
		switch open := skipQuote(near, i); {
		case open > i:
			end := closingQuote(near, open, near[open-1], open-1-i)
			if end >= len(near) || end < open {
				return false
			}
			after := skipQuote(near, end)
			if !isName(near[from:i], near[after:]) && !harmlessInText(k, near[open:end], b) {
				secrets = append(secrets, span{open, end})
			}
			i = max(i, after-1)
		case oneOf(near[i], "([{"):
			depth++
		case oneOf(near[i], ")]}"):
			depth--
		}
	}
	if i == len(near) && len(near) < len(s.line) || depth > 0 && !b.php {
		return false
	}
	for _, secret := range secrets {
		s.add(secret.start, secret.end)
	}
	return true
}

// startsCode knows a call or a subscript that starts with a string, which no password looks like.
// In PHP, where a password would have quotes, any call or variable will do.
func startsCode(line string, i int, php bool) bool {
	if php {
		for _, prefix := range []string{"(string) ", "new ", "@", `\`} {
			i = len(line) - len(strings.TrimPrefix(line[i:], prefix))
		}
	}
	variable := at(line, i) == '$'
	if variable {
		i++
	}
	if !isLetter(at(line, i)) && at(line, i) != '_' {
		return false
	}
	end := skip(line, i, func(c byte) bool { return isWord(c) || oneOf(c, ":>") })
	if php && (at(line, end) == '(' || variable && (end == len(line) || oneOf(line[end], " [,;)]"))) {
		return true
	}
	if strings.HasPrefix(line[i:], "process.env.") {
		return true
	}
	quote := skip(line, end+1, isSpace)
	open := skipQuote(line, quote)
	return oneOf(at(line, end), "([") && open > quote && isWord(at(line, open))
}

// isName reports whether the string between two parts of an expression is a key, and not a value.
func isName(before, after string) bool {
	before, after = strings.TrimRight(before, " "), strings.TrimLeft(after, " ")
	last := len(before) - 1
	switch at(before, last) {
	case '[':
		if isAlnum(at(before, last-1)) || at(before, last-1) == ']' {
			return true
		}
	case '(':
		return listed(lookups, before[strings.LastIndexAny(before[:last], " .:>(\\@")+1:last])
	}
	return strings.HasPrefix(after, "=>")
}
