package redact

import "strings"

// scanner finds the secrets of one line by name and by shape. It walks the line
// word by word, and looks closer only at a word that could start something.
// Each closer look returns where to go on, or 0 if it found nothing.
type scanner struct {
	state
	line      string
	spans     []span
	announced kind // state.announce, from this line or the one before
	commands  commands
}

func (s *scanner) add(start, end int) int {
	if start < end && s.line[start:end] != Mask {
		s.spans = append(s.spans, span{start, end})
	}
	return end
}

func (s *scanner) scan() {
	line, word := s.line, wordBytes()
	s.announced, s.announce = s.announce, public
	if s.block > 0 && s.blockLine() {
		return
	}
	s.wrappedCall()
	if s.key.phase != keyNone {
		s.keyLine()
	}
	for i := 0; i < len(line); {
		if !word[line[i]] {
			i++
			continue
		}
		start := i
		for i < len(line) && word[line[i]] {
			i++
		}
		i = max(i, s.word(start, i))
	}
}

func (s *scanner) word(start, end int) int {
	line := s.line
	if end-start >= minToken {
		if next := s.token(start, end); next > 0 {
			return next
		}
	}
	before, after := at(line, start-1), at(line, end)
	switch {
	case line[start] == '-' && end-start > 1:
		if next := s.dashed(start, end); next > 0 {
			return next
		}
	case before == '$' && after == '$', before == '{' && after == '}':
		return s.passwordHash(start, end)
	}
	switch after {
	case ':':
		if strings.HasSuffix(line[:start], "jdbc:oracle:") {
			return s.oracleLogin(end + 1)
		}
		if at(line, end+1) == '/' || at(line, end+1) == '\\' {
			if next := s.url(start, end); next > 0 {
				return next
			}
		}
	case ' ', '\t':
		if next := at(line, end+1); next != '=' && next != ':' && !isSpace(next) {
			return s.phrase(start, end)
		}
	case '/':
		return s.webhook(start, end)
	case '(':
		// Other arguments may hold secrets too, so the scan does not jump.
		s.goDSN(start, end)
		s.phpCall(start, end)
		return 0
	case '=', '"', '\'', '\\', ']', '>', ')':
	default:
		return 0
	}
	if isDigit(line[start]) && isDigit(line[end-1]) && end-start < 5 {
		return 0 // a clock, mostly
	}
	return s.field(start, end)
}

// phrase handles a secret that only a space parts from the word before it.
func (s *scanner) phrase(start, end int) int {
	word, from := s.line[start:end], end+1
	is := func(w string) bool { return len(word) == len(w) && word[0]|0x20 == w[0] && strings.EqualFold(word, w) }
	switch {
	case is("password"):
		if next := s.afterPassword(word, from); next > 0 {
			return next
		}
		return s.passwordSentence(start, from)
	case is("sqlplus"):
		return s.oracleLogin(from)
	case is("bearer"):
		return s.spacedIf(from, func(v string) bool { return len(v) >= 20 || len(v) >= 6 && mixed(v) })
	case is("basic"):
		return s.spacedIf(from, isBasicAuth)
	case is("token"):
		return s.spacedIf(from, func(v string) bool { return len(v) >= 16 && mixed(v) && all(v, isWord) })
	case is("requirepass"), is("masterauth"), is("rootpw"):
		return s.value(password, from, bounds{sentence: true})
	case is("by") && isQuote(at(s.line, from)) && strings.Contains(strings.ToLower(s.line[max(0, start-48):start]), "identified "):
		return s.value(password, from, bounds{})
	case is("by") && hasSuffixFold(s.line[:start], "identified ") && (word == "BY" || strings.Contains(s.line[max(0, start-64):start], " user ")):
		return s.spacedIf(from, func(v string) bool { return mixed(v) || word == "BY" && !listed(" password random values ", v) })
	}
	return 0
}

// afterPassword reads SQL's PASSWORD 'x', and sentences that give one away.
func (s *scanner) afterPassword(word string, from int) int {
	if strings.HasPrefix(s.line[from:], "is ") || strings.HasPrefix(s.line[from:], "is: ") {
		from = skip(s.line, from+3, isSpace)
	}
	if isQuote(at(s.line, from)) && isAlnum(at(s.line, from+1)) || at(s.line, from) == '\'' && word == "PASSWORD" {
		return s.value(password, from, bounds{})
	}
	return s.spacedIf(from, func(v string) bool { return len(v) >= 6 && mixed(v) && !strings.ContainsAny(v, "=(") })
}

func (s *scanner) spacedIf(from int, secret func(string) bool) int {
	end := s.bareEnd(from, bounds{})
	if v := s.line[from:end]; len(v) > maxHarmless || secret(v) && !harmless(token, v) {
		return s.add(from, end)
	}
	return 0
}

// blockLine masks a line of a YAML block scalar, or closes the block.
func (s *scanner) blockLine() bool {
	indent := skip(s.line, 0, isSpace)
	if indent < len(s.line) && indent < s.block {
		s.block = 0
		return false
	}
	if !strings.HasPrefix(s.line[indent:], "-----") {
		s.add(indent, len(s.line))
	}
	return true
}
