package redact

import "strings"

// maxHarmless is the length above which a named value is masked unseen. No
// stretch of a line is then read over and over.
const maxHarmless = 512

// bounds is what the surroundings of a value tell about it.
type bounds struct {
	name       string
	quotedName bool // JSON or the like, where a comma or bracket ends a bare value
	source     bool // a program's text, it seems
	query      bool // a URL's query
	sentence   bool // may be prose rather than a value
	toEnd      bool // takes the rest of the line
	closer     byte // runs up to this byte, spaces and all
}

// value masks the value at from, which a name of kind k introduced.
func (s *scanner) value(k kind, from int, b bounds) int {
	line := s.line
	if oneOf(at(line, from), "bu") && at(line, from+1) == '\'' { // Python
		from++
	}
	if rest := line[min(from, len(line)):]; strings.HasPrefix(rest, `"""`) || strings.HasPrefix(rest, "'''") && isAlnum(at(rest, 3)) {
		from += 2
	}
	switch open := skipQuote(line, from); {
	case from >= len(line):
		return 0
	case open > from:
		return s.quoted(k, from, open, b)
	case line[from] == '[' && skipQuote(line, from+1) > from+1:
		return s.list(k, from+1, b)
	case line[from] == '[' && at(line, from-1) == ':' && isAlnum(at(line, from+1)): // Go's http.Header
		from, b.closer = from+1, ']'
	case oneOf(line[from], "{[") && (b.quotedName || !isAlnum(at(line, from+1)) || k != password):
		return 0 // a record, whose own fields are judged
	case s.code(k, from, b):
		return 0
	}
	return s.bare(k, from, b)
}

// bare masks an unquoted value.
func (s *scanner) bare(k kind, from int, b bounds) int {
	line := s.line
	from, scheme := skipScheme(line, from)
	if strings.HasPrefix(line[from:], Mask) {
		return 0
	}
	end := s.bareEnd(from, b)
	v := line[from:end]
	if len(v) <= maxHarmless && (harmlessInText(k, v, b) || b.sentence && isProse(k, b.name, v, line[end:])) {
		return 0
	}
	switch {
	case b.toEnd:
		rest, _, _ := strings.Cut(line[from:], " #")
		end = from + len(strings.TrimRight(rest, " \t"))
	case k == cookie || scheme && strings.Contains(strings.TrimRight(v, "="), "="):
		for oneOf(at(line, end), ";,") && at(line, end+1) == ' ' && isWord(at(line, end+2)) {
			end = s.bareEnd(end+2, b)
		}
	}
	return s.add(from, end)
}

// harmlessInText is harmless for free text, where `key` mostly names an index.
func harmlessInText(k kind, v string, b bounds) bool {
	if k == doubtful && count(b.name, isLower) > 0 {
		if len(v) < 6 || listed(ordinary, v) || listed(" key keys ", b.name) && strings.ContainsAny(v, ": ") {
			return true
		}
	}
	// `pass=2` counts passes.
	return harmless(k, v) || b.name == "pass" && len(v) < 4 && all(v, isDigit)
}

// isProse reports whether word, after `name:` and before rest, starts a sentence.
func isProse(k kind, name, word, rest string) bool {
	word = strings.TrimRight(word, ".:")
	if listed(prose, word) {
		return true
	}
	identifier := strings.Contains(name, "_") || len(name) > 1 && count(name[1:], isUpper) > 0
	return k != password && !identifier && len(word) <= 12 && word != "" && all(word[1:], isLower) && isLetter(word[0]) &&
		at(rest, 0) == ' ' && (isLetter(at(rest, 1)) || oneOf(at(rest, 1), `"(/`))
}

// skipScheme steps over the scheme of an authorization value, which may stay.
func skipScheme(line string, i int) (int, bool) {
	end := skip(line, i, isWord)
	if at(line, end) == ' ' && end+1 < len(line) &&
		listed(" bearer basic token digest negotiate ntlm apikey bot oauth aws4-hmac-sha256 ", line[i:end]) &&
		!listed(prose, line[end+1:skip(line, end+1, isWord)]) {
		return end + 1, true
	}
	return i, false
}

// quoted masks the inside of the string whose opening quote is line[from:open].
func (s *scanner) quoted(k kind, from, open int, b bounds) int {
	line := s.line
	if next := at(line, open); oneOf(at(line, from-1), "= ") && !b.quotedName && (next == 0 || oneOf(next, ",}] ")) &&
		(strings.Count(line[max(0, from-maxHarmless):from], line[open-1:open])%2 == 1) {
		return 0 // the quote closes a string that ends in `password=`
	}
	start, _ := skipScheme(line, open)
	if strings.HasPrefix(line[start:], Mask) {
		return start + len(Mask)
	}
	end := closingQuote(line, open, line[open-1], open-1-from)
	if v := line[min(start, end):end]; len(v) <= maxHarmless && harmlessInText(k, v, b) {
		return 0
	}
	return s.add(start, end)
}

// closingQuote finds the end of a string whose quotes have depth backslashes
// before them, or else the end of the line.
func closingQuote(line string, i int, quote byte, depth int) int {
	for slashes := 0; i < len(line); i++ {
		switch {
		case line[i] == '\\':
			slashes++
			continue
		case line[i] != quote || slashes%(2*depth+2) != depth:
		case quote == '\'' && at(line, i+1) == quote: // SQL doubles it
			i++
		case strings.HasPrefix(line[i:], `'\''`): // so does a shell, its own way
			i += 3
		case !isAlnum(at(line, i+1)):
			return i - depth
		}
		slashes = 0
	}
	return len(line)
}

// list masks each string of an array.
func (s *scanner) list(k kind, i int, b bounds) int {
	next := 0
	for open := skipQuote(s.line, i); open > i; open = skipQuote(s.line, i) {
		next = max(next, s.quoted(k, i, open, b))
		i = skipQuote(s.line, closingQuote(s.line, open, s.line[open-1], open-1-i))
		if at(s.line, i) != ',' {
			break
		}
		i = skip(s.line, i+1, isSpace)
	}
	return next
}

// bareEnd finds the end of an unquoted value. Passwords hold punctuation, so a
// delimiter counts only if what follows looks like the text going on.
func (s *scanner) bareEnd(from int, b bounds) int {
	line := s.line
	if b.closer != 0 {
		near := line[from:min(len(line), from+maxHarmless)]
		if n := strings.IndexByte(near, b.closer); n >= 0 && strings.Contains(near[:n], " ") &&
			at(near, n-1) != '\\' && !strings.Contains(near[:n], "=") {
			return from + n
		}
	}
	depth := 0
	for i := from; i < len(line); i++ {
		switch c := line[i]; c {
		case ' ', '\t', '\r':
			return i
		case '"', '\'', '`', '\\', '&', ';', ',':
			if delimits(line, i, b) {
				return i
			}
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			if depth--; depth < 0 && endsValue(line, i+1) && s.opened(from, c) {
				return i
			}
		}
	}
	return len(line)
}

// delimits reports whether the quote, escape or separator at i ends a bare value.
func delimits(line string, i int, b bounds) bool {
	if next := skipQuote(line, i); next > i {
		return b.query || endsValue(line, next)
	}
	switch {
	case line[i] == '\\':
		return oneOf(at(line, i+1), "nr") && (endsValue(line, i+2) || startsPair(line, i+2))
	case line[i] == '&' && (b.query || at(line, i+1) == '&' && endsValue(line, i+2)):
		return true
	}
	return b.quotedName || endsValue(line, i+1) || startsPair(line, i+1)
}

func endsValue(line string, i int) bool {
	return i >= len(line) || isSpace(line[i]) || oneOf(line[i], `,;)]}>"`) ||
		oneOf(line[i], ":.") && (i+1 == len(line) || isSpace(line[i+1]))
}

// startsPair reports whether the next name=value starts at i.
func startsPair(line string, i int) bool {
	end := skip(line, i, isWord)
	if at(line, end) == ' ' && isUpper(at(line, i)) { // User Id=
		end = skip(line, end+1, isLetter)
	}
	return end-i > 1 && isLetter(line[i]) && at(line, end) == '='
}

// opened reports whether the bracket that closer closes comes shortly before i.
func (s *scanner) opened(i int, closer byte) bool {
	opener := "([{"[strings.IndexByte(")]}", closer)]
	return strings.IndexByte(s.line[max(0, i-maxHarmless):i], opener) >= 0
}
