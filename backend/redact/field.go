package redact

import "strings"

// field handles a word that may name the value after it, in any of the ways
// that shells, JSON, YAML, INI, PHP, Go and XML write a pair.
func (s *scanner) field(start, end int) int {
	line := s.line
	if at(line, start-1) == '\\' && oneOf(line[start], "nrt") && end-start > 1 {
		start++ // an escaped newline or tab
	}
	name := line[start:end]
	k := classify(name)
	switch name {
	case "name", "Name", "key", "Key":
		if s.announces(end) {
			return 0
		}
	case "value", "Value":
		k, s.announced, s.announce = s.announced, public, public
	case "github-oauth", "gitlab-oauth", "gitlab-token", "bearer": // Composer keys these tokens by host.
		if rest := line[skipQuote(line, end):]; strings.HasPrefix(strings.TrimLeft(rest[:min(len(rest), 8)], ": "), "{") {
			s.announce = classify("token")
			s.announced = s.announce
			return 0
		}
	default:
		if s.announced != public && k == public && at(line, end) == '"' && at(line, end+1) == ':' && strings.Contains(name, ".") {
			k, s.announce = s.announced, s.announced
		}
	}
	if k == public && !isLower(line[end-1]) && namesAccounts(name) {
		return s.accounts(name, end)
	}
	if k == public || k == doubtful && hasSuffixFold(line[:start], "public ") {
		return 0
	}
	return s.pair(k, start, end)
}

// pair reads what parts the secret name line[start:end] from its value.
func (s *scanner) pair(k kind, start, end int) int {
	line := s.line
	i := skipQuote(line, end)
	quoted := i > end
	if at(line, i) == ']' || at(line, i) == ')' && strings.HasSuffix(line[:start], "env(") { // Symfony's env(NAME): x
		i++
	}
	sep := skip(line, i, isSpace)
	before := at(line, start-1)
	b := bounds{name: line[start:end], quotedName: quoted, source: inSource(line, start, end)}
	switch rest := line[sep:]; {
	case strings.HasPrefix(rest, "=>"), strings.HasPrefix(rest, ":="):
		return s.value(k, skip(line, sep+2, isSpace), b)
	case strings.HasPrefix(rest, "::"), strings.HasPrefix(rest, "== "), strings.HasPrefix(rest, "==="):
		return 0
	case strings.HasPrefix(rest, "=") && sep > i:
		b.toEnd = k == password && s.startsLine(start)
		return s.value(k, skip(line, sep+1, isSpace), b)
	case strings.HasPrefix(rest, "="):
		return s.value(k, sep+1, s.assignmentBounds(start, b))
	case strings.HasPrefix(rest, ":"):
		from := skip(line, sep+1, isSpace)
		if assigned := skipType(line, from); assigned > from {
			b.source = true
			return s.value(k, assigned, b)
		}
		return s.afterColon(k, start, sep+1, b)
	case strings.HasPrefix(rest, ",") && quoted && strings.HasSuffix(strings.TrimRight(line[max(start-8, 0):max(start-1, 0)], " "), "("):
		return s.argument(k, skip(line, sep+1, isSpace), b)
	case strings.HasPrefix(rest, ">") && before == '<':
		if n := strings.IndexByte(rest, '<'); n > 0 && at(rest, n+1) == '/' && !harmless(k, rest[1:n]) {
			return s.add(sep+1, sep+n)
		}
	}
	return 0
}

// assignmentBounds reads from what precedes NAME=value where the value ends.
func (s *scanner) assignmentBounds(start int, b bounds) bounds {
	switch before := at(s.line, start-1); {
	case before == '?' || before == '&':
		b.query = true
	case before == ';': // a connection string
		b.closer = ';'
	case before == '"' && oneOf(at(s.line, start-2), "[,") && count(b.name, isLower) == 0: // an Env array
		b.closer = '"'
	}
	return b
}

// afterColon has the most to rule out, since a colon also ends the subject of
// an error message and parts an image from its tag.
func (s *scanner) afterColon(k kind, start, i int, b bounds) int {
	line := s.line
	from := skip(line, i, isSpace)
	before := at(line, start-1)
	switch {
	case before == '/' || b.name == "PASS", from > i && s.mentions(b, start, from):
		return 0
	case skipQuote(line, from) > from:
	case from == i && !b.quotedName:
		v := line[from:min(len(line), from+32)]
		v = v[:skip(v, 0, func(c byte) bool { return !isSpace(c) && !isQuote(c) && c != ',' })]
		imageLike := k != password && count(b.name, isUpper) == 0 && !oneOf(before, "[{") && len(v) < 16
		if before == ':' || imageLike || isTag(v) && (k != password || strings.Contains(v, ".") || !isDigit(v[0])) {
			return 0
		}
	case from > i && s.startsLine(start):
		if oneOf(at(line, from), "|>") && strings.Trim(line[from+1:], "+- ") == "" {
			if k != doubtful {
				s.block = start + 1
			}
			return 0
		}
		b.sentence, b.toEnd = true, k == password && !b.quotedName
	default:
		b.sentence = true
	}
	return s.value(k, from, b)
}

// startsLine reports whether only indentation or a list dash precedes i.
func (s *scanner) startsLine(i int) bool {
	return i < 80 && strings.Trim(s.line[:i], " \t-") == ""
}

// announces notes a pair such as `name: DB_PASSWORD`, whose secret is in the
// field `value` that follows.
func (s *scanner) announces(end int) bool {
	line := s.line
	i := skipQuote(line, end)
	if !oneOf(at(line, i), ":=") {
		return false
	}
	i = skipQuote(line, skip(line, i+1, isSpace))
	name := line[i:skip(line, i, isWord)]
	s.announce = public
	if k := classify(name); k > doubtful && count(name, isDigit) == 0 {
		s.announce = k
	}
	s.announced = s.announce
	return s.announce != public && count(name, isLower) == 0
}

// skipQuote steps over a quote at i, with the backslashes that escape it.
func skipQuote(line string, i int) int {
	const deepest = 7 // a string in a string in a string in a string
	j := i
	for j-i < deepest && at(line, j) == '\\' {
		j++
	}
	if isQuote(at(line, j)) {
		return j + 1
	}
	return i
}
