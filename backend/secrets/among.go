package secrets

import (
	"slices"
	"strings"
	"unicode"

	"mcpops/backend/redact"
)

// minKeyLength is the shortest run of random characters that is taken for a key.
const minKeyLength = 24

// Among returns the secrets in a server's NAME=VALUE pairs. These are given mostly to sign in, under
// any name that its author chose, so a value that looks like a key counts too.
func Among(pairs ...string) []string {
	values := redact.Secrets(pairs, nil, nil)
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		switch strings.ToUpper(name[strings.LastIndexAny(name, "_-")+1:]) {
		case "ID", "IDS": // A server's results are of no use without these.
		default:
			for word := range strings.FieldsSeq(value) {
				isPath, isHash := word[0] == '/' || strings.Contains(word, `\`), strings.Trim(word, "0123456789abcdefABCDEF-") == ""
				if !isPath && !isHash && strings.ContainsFunc(word, unicode.IsDigit) && LooksRandom(word) {
					values = append(values, word)
				}
			}
		}
	}
	return values
}

// LooksRandom tells a key from a host's or a project's name by how often letters and digits alternate.
func LooksRandom(part string) bool {
	if len(part) < minKeyLength || strings.Contains(part, ".") {
		return false
	}
	kind := func(c byte) int {
		return slices.IndexFunc([]func(rune) bool{unicode.IsLower, unicode.IsUpper, unicode.IsDigit}, func(is func(rune) bool) bool { return is(rune(c)) })
	}
	changes := 0
	for i := 1; i < len(part); i++ {
		if a, b := kind(part[i-1]), kind(part[i]); a != b && a >= 0 && b >= 0 {
			changes++
		}
	}
	return changes*5 >= len(part)
}
