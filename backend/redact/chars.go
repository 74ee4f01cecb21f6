package redact

import (
	"strings"
	"sync"
)

func isDigit(c byte) bool  { return c-'0' < 10 }
func isLower(c byte) bool  { return c-'a' < 26 }
func isUpper(c byte) bool  { return c-'A' < 26 }
func isLetter(c byte) bool { return isLower(c | 0x20) }
func isAlnum(c byte) bool  { return isLetter(c) || isDigit(c) }
func isHex(c byte) bool    { return isDigit(c) || (c|0x20)-'a' < 6 }
func isSpace(c byte) bool  { return c == ' ' || c == '\t' || c == '\r' }
func isQuote(c byte) bool  { return c == '"' || c == '\'' || c == '`' }
func isWord(c byte) bool   { return isAlnum(c) || c == '_' || c == '-' || c == '.' }
func isBase64(c byte) bool { return isAlnum(c) || c == '+' || c == '/' || c == '=' }

func oneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

// wordBytes is isWord as a table, for the one loop that sees every byte.
var wordBytes = sync.OnceValue(func() *[256]bool {
	var table [256]bool
	for c := range table {
		table[c] = isWord(byte(c))
	}
	return &table
})

// at returns s[i], or 0 outside s.
func at(s string, i int) byte {
	if i < 0 || i >= len(s) {
		return 0
	}
	return s[i]
}

// skip returns the end of the run of class that starts at i.
func skip(s string, i int, class func(byte) bool) int {
	for i < len(s) && class(s[i]) {
		i++
	}
	return i
}

func all(s string, class func(byte) bool) bool { return skip(s, 0, class) == len(s) }

func count(s string, class func(byte) bool) int {
	n := 0
	for i := range len(s) {
		if class(s[i]) {
			n++
		}
	}
	return n
}

// mixed reports whether s has both letters and digits, as words do not.
func mixed(s string) bool { return count(s, isLetter) > 0 && count(s, isDigit) > 0 }

// listed reports whether word, in any case, is in list, which is in lower case
// with a space on both sides of each entry.
func listed(list, word string) bool {
	var buf [32]byte
	if word == "" || len(word) > len(buf)-2 {
		return false
	}
	key := append(buf[:0], ' ')
	for i := range len(word) {
		c := word[i]
		if c == ' ' {
			return false
		}
		if isUpper(c) {
			c |= 0x20
		}
		key = append(key, c)
	}
	return strings.Contains(list, peek(append(key, ' ')))
}

func hasSuffixFold(s, suffix string) bool {
	return len(s) >= len(suffix) && strings.EqualFold(s[len(s)-len(suffix):], suffix)
}
