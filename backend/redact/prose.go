package redact

import "strings"

const (
	// Before "token:" or "key:", one of these says that the secret itself follows.
	handsOver = " your new generated created using with root unseal bearer refresh bootstrap setup registration initial temporary join "
	// Before "password", one of these does.
	freshPassword = " temporary generated random initial one-time "
	// After "password", one of these shows that the sentence is about something else.
	aboutPassword = " failed failure invalid incorrect wrong error not no required missing expired expires mismatch" +
		" file path stored saved written sent read from in at by authentication login check policy changed updated reset "
)

// wordBefore returns the word that one space parts from i, if it is short.
func wordBefore(line string, i int) string {
	if at(line, i-1) != ' ' {
		return ""
	}
	from := i - 1
	for from > i-32 && isWord(at(line, from-1)) {
		from--
	}
	return line[from : i-1]
}

// mentions reports whether the `name:` at start is the ordinary word of a
// message, and what stands at from the thing that it is about, as in
// "Missing key: DATABASE_URL".
func (s *scanner) mentions(b bounds, start, from int) bool {
	name := b.name
	if b.quotedName || !listed(" key keys token tokens auth ", name) {
		return false
	}
	line := s.line
	prev := wordBefore(line, start)
	if listed(secretKey, prev) || listed(handsOver, prev) {
		return false
	}
	from = skipQuote(line, from)
	end := skip(line[:min(len(line), from+128)], from, isWord)
	next := skipQuote(line, end)
	goesOn := at(line, next) == ' ' && isLetter(at(line, next+1)) && !startsPair(line, next+1)
	led := count(prev, isLower) > 0 && all(prev, isLetter) && !listed(" info debug trace warn ", prev)
	v := strings.TrimRight(line[from:end], ".")
	// With nothing else to go by, hunter2 is a secret and address2 is not.
	numbered := all(v, isAlnum) && mixed(v) && name[0]|0x20 != 'k'
	return (goesOn || led && !numbered) && endsValue(line, next) && isIdentifier(v)
}

// isIdentifier reports whether v is made of words, as the names in programs are.
func isIdentifier(v string) bool {
	for i := 1; i < len(v); i++ {
		if isDigit(v[i-1]) && isLetter(v[i]) && count(v, isDigit) > 1 {
			return false
		}
	}
	words, letters := 0, 0
	for word, i := nextWord(v, 0); word != ""; word, i = nextWord(v, i) {
		if !pronounceable(word) {
			return false
		}
		words, letters = words+1, letters+len(word)
	}
	short := letters < 3*words
	if all(v, isAlnum) && words > 2 {
		short = 2*letters < 7*words // Random letters change case about every other one.
	}
	return words > 0 && !short && count(v, isDigit) <= 6
}

func pronounceable(word string) bool {
	consonants := 0
	for i := range len(word) {
		if consonants++; oneOf(word[i]|0x20, "aeiouy") {
			consonants = 0
		} else if consonants > 5 {
			return false
		}
	}
	return len(word) <= 15
}

// passwordSentence reads on from the word "password" at start, for a sentence
// that ends by giving it: "A temporary password is provided for this session: x".
func (s *scanner) passwordSentence(start, i int) int {
	const maxWords = 8
	line := s.line
	near := line[:min(len(line), i+maxHarmless)]
	wordEnd := func(i int) int { return skip(near, i, func(c byte) bool { return !isSpace(c) }) }
	fresh, gives := listed(freshPassword, wordBefore(line, start)), false
	for range maxWords {
		end := wordEnd(i)
		word, colon := strings.CutSuffix(line[i:end], ":")
		if word == "" || listed(aboutPassword, word) || oneOf(word[len(word)-1], `.,;"`) {
			return 0
		}
		fresh = fresh || listed(" generated provided ", word)
		gives = gives || fresh || listed(" is was set ", word)
		i = skip(near, end, isSpace)
		if !gives || !colon && !listed(" is was to ", word) {
			continue
		}
		if next := s.givenPassword(i, wordEnd(i), fresh, colon); next > 0 || colon {
			return next
		}
	}
	return 0
}

// givenPassword masks the word line[i:end] unless it reads as more of the sentence.
func (s *scanner) givenPassword(i, end int, fresh, afterColon bool) int {
	line := s.line
	switch v := line[i:end]; {
	case isQuote(at(line, i)) && isAlnum(at(line, i+1)):
		return s.value(password, i, bounds{})
	case len(v) < 6, harmless(password, v), listed(prose, v), !afterColon && strings.HasSuffix(v, ":"):
	case fresh && end == len(line) && (afterColon || mixed(v) || count(v[1:], isUpper) > 0):
		return s.add(i, end) // A generated one may hold any punctuation.
	case mixed(v):
		return s.add(i, s.bareEnd(i, bounds{}))
	}
	return 0
}
