package logs

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxPattern = 1000

// Pattern is a compiled grep expression. It is safe for concurrent use.
type Pattern struct {
	re *regexp.Regexp
	// Every match holds one of these, in some case. Looking for them is some
	// fifty times faster than running a regexp that ignores case.
	needles [][]byte
}

// Compile reads an RE2 expression, which ignores case unless it has an
// upper-case letter. Those of escapes, such as \S, do not count.
func Compile(expr string) (*Pattern, error) {
	if len(expr) > maxPattern {
		return nil, fmt.Errorf("the pattern has %d bytes: the limit is %d", len(expr), maxPattern)
	}
	source := expr
	if !hasUpper(expr) {
		source = "(?i)" + expr
	}
	tree, err := syntax.Parse(source, syntax.Perl)
	if cause := (*syntax.Error)(nil); errors.As(err, &cause) {
		return nil, fmt.Errorf(`the pattern %.80q is not an RE2 regular expression (%s): put \ before a literal ( [ * + or ?`, expr, cause.Code)
	}
	re, err := regexp.Compile(source)
	if err != nil {
		return nil, err
	}
	return &Pattern{re: re, needles: needles(tree)}, nil
}

func hasUpper(expr string) bool {
	escaped := false
	for _, r := range expr {
		if !escaped && unicode.IsUpper(r) {
			return true
		}
		escaped = !escaped && r == '\\'
	}
	return false
}

// Match reports whether text has a match.
func (p *Pattern) Match(text []byte) bool {
	return p.mayMatch(text) && p.re.Match(text)
}

func (p *Pattern) mayMatch(text []byte) bool {
	if p.needles == nil {
		return true
	}
	var (
		small [512]byte
		high  byte
	)
	folded := append(small[:0], text...)
	for i, c := range folded {
		high |= c
		folded[i] = c | 0x20
	}
	// The Kelvin sign and the long s are cases of k and s.
	if high >= utf8.RuneSelf && bytes.ContainsAny(text, "\u212a\u017f") {
		return true
	}
	for _, needle := range p.needles {
		if bytes.Contains(folded, needle) {
			return true
		}
	}
	return false
}

// needles returns folded ASCII strings of which every match of re holds one,
// or nil if it knows of none.
func needles(re *syntax.Regexp) [][]byte {
	var found [][]byte
	switch re.Op { //nolint:exhaustive // The others promise no text.
	case syntax.OpLiteral:
		for _, run := range strings.FieldsFunc(string(re.Rune), func(r rune) bool { return r >= utf8.RuneSelf }) {
			needle := []byte(run)
			for i := range needle {
				needle[i] |= 0x20
			}
			if len(needle) > shortest(found) {
				found = [][]byte{needle}
			}
		}
	case syntax.OpCapture, syntax.OpPlus:
		return needles(re.Sub[0])
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			if next := needles(sub); shortest(next) > shortest(found) {
				found = next
			}
		}
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			next := needles(sub)
			if next == nil {
				return nil
			}
			found = append(found, next...)
		}
	}
	return found
}

func shortest(needles [][]byte) int {
	if len(needles) == 0 {
		return 0
	}
	return len(slices.MinFunc(needles, func(a, b []byte) int { return len(a) - len(b) }))
}
