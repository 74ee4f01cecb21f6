package redact

import "strings"

// lookups are functions whose first argument names a value.
const lookups = " env getenv getenv_docker config get fetch input post query string header cookie old session option get_option get_param getparameter "

// code masks the strings of an expression that gives a secret, as in env('DB_PASSWORD', 'x'),
// and keeps the rest, so that source stays readable. It reports whether one starts at from.
func (s *scanner) code(k kind, from int, b bounds) bool {
	near := s.line[:min(len(s.line), from+maxHarmless)]
	if !startsCode(near, from, b.source) {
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
			if !isName(near[from:i], near[open:end], near[after:]) && !harmlessInText(k, near[open:end], b) {
				secrets = append(secrets, span{open, end})
			}
			i = max(i, after-1)
		case oneOf(near[i], "([{"):
			depth++
		case oneOf(near[i], ")]}"):
			depth--
		}
	}
	if i == len(near) && len(near) < len(s.line) || depth > 0 && !b.source {
		return false
	}
	for _, secret := range secrets {
		s.add(secret.start, secret.end)
	}
	return true
}

// startsCode knows a call or a subscript that starts with a string, and a name with a string to fall back on,
// which no password looks like. In source, where a password would have quotes, any call or variable will do.
func startsCode(line string, i int, source bool) bool {
	if source {
		for _, prefix := range []string{"(string) ", "await ", "new ", "@", `\`} {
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
	if source && (at(line, end) == '(' || variable && (end == len(line) || oneOf(line[end], " [,;)]"))) {
		return true
	}
	for _, operator := range []string{" || ", " ?? ", " ?: ", " or ", " . ", " + "} {
		if strings.HasPrefix(line[end:], operator) && isQuote(at(line, end+len(operator))) && strings.ContainsAny(line[i:end], "._") {
			return true
		}
	}
	quote := skip(line, end+1, isSpace)
	open := skipQuote(line, quote)
	return strings.HasPrefix(line[i:], "process.env.") || oneOf(at(line, end), "([") && open > quote && isWord(at(line, open))
}

// inSource reports whether the name line[start:end] is a variable, a property or a key in PHP or JavaScript.
func inSource(line string, start, end int) bool {
	before, after := line[:start], line[skipQuote(line, end):]
	quoted := len(after) < len(line)-end
	return strings.HasSuffix(before, "$") || strings.HasSuffix(before, "->") || strings.HasSuffix(before, "const ") || strings.HasSuffix(before, "let ") ||
		quoted && (at(after, 0) == ']' || strings.HasPrefix(after[skip(after, 0, isSpace):], "=>"))
}

// argument masks what follows a secret's name in a call, as in define('NAME', 'x').
func (s *scanner) argument(k kind, from int, b bounds) int {
	switch digits := skip(s.line, from, isDigit); {
	case k == doubtful && count(b.name, isLower) > 0:
	case isQuote(at(s.line, from)), at(s.line, from) == '[':
		return s.value(k, from, b)
	case digits-from >= 6 && at(s.line, digits) == ')':
		return s.add(from, digits)
	case count(b.name, isLower) == 0:
		b.source = true
		s.code(k, from, b)
	}
	return 0
}

// wrappedCall follows a call whose arguments have a line each: a secret's name, and then its value.
func (s *scanner) wrappedCall() {
	opened, named := s.callOpened, s.callNamed
	s.callOpened, s.callNamed = strings.HasSuffix(s.line, "("), public
	if !opened && named == public {
		return
	}
	rest := strings.TrimPrefix(strings.TrimLeft(s.line, " \t"), "default=")
	if !isQuote(at(rest, 0)) {
		return
	}
	if name := rest[1:skip(rest, 1, isWord)]; opened && count(name, isLower) == 0 {
		s.callNamed = classify(name)
	} else if named != public {
		s.value(named, len(s.line)-len(rest), bounds{quotedName: true})
	}
}

// skipType steps over the `str =` of `NAME: str = "x"`.
func skipType(line string, i int) int {
	near := line[i:min(len(line), i+40)]
	annotation, _, assigns := strings.Cut(near, " = ")
	if assigns && listed(" str string secretstr bytes optional final any ", near[:skip(near, 0, isLetter)]) && !strings.ContainsAny(annotation, `,;'"`) {
		return i + len(annotation) + len(" = ")
	}
	return i
}

// isName reports whether the string between two parts of an expression is a key, and not a value.
func isName(before, text, after string) bool {
	before, after = strings.TrimRight(before, " "), strings.TrimLeft(after, " ")
	last := len(before) - 1
	switch at(before, last) {
	case '[':
		if isAlnum(at(before, last-1)) || at(before, last-1) == ']' {
			return true
		}
	case '(':
		function := before[strings.LastIndexAny(before[:last], " .:>(\\@")+1 : last]
		return listed(lookups, function) || strings.HasSuffix(before, "env."+function+"(") && count(text, isLower) == 0
	}
	return strings.HasPrefix(after, "=>")
}
