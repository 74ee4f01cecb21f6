package plain

import (
	"fmt"
	"strings"
	"unicode"
)

// JSON returns a compact JSON document with the same meaning that is safe to print. JSON escapes the
// low control characters itself, but not DEL, the C1 range and those that reorder text.
func JSON(doc []byte) string {
	if IsClean(doc) {
		return string(doc)
	}
	var b strings.Builder
	for _, r := range string(doc) {
		if r > ' ' && unicode.IsControl(r) || isBidiControl(r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
