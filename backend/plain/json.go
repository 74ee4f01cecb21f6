package plain

import (
	"fmt"
	"strings"
	"unicode"
)

// JSON returns a compact JSON document with the same meaning that is safe to print.
// JSON escapes the low control characters itself, but not DEL and the C1 range.
func JSON(doc []byte) string {
	if !strings.ContainsFunc(string(doc), unicode.IsControl) {
		return strings.ToValidUTF8(string(doc), "\uFFFD")
	}
	var b strings.Builder
	for _, r := range string(doc) {
		if r > ' ' && unicode.IsControl(r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
