package harness

import (
	"encoding/json"
	"strings"
	"testing"
)

// Has fails the test unless text contains every part.
func Has(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, excerpt(text))
		}
	}
}

// Lacks fails the test if text contains any part.
func Lacks(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q should not be in:\n%s", part, excerpt(text))
		}
	}
}

// InOrder fails the test unless text contains the parts one after another.
func InOrder(t testing.TB, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing or out of order in:\n%s", part, excerpt(text))
		}
	}
}

// Line returns the first line of text that contains part.
func Line(t testing.TB, text, part string) string {
	t.Helper()
	for line := range strings.Lines(text) {
		if strings.Contains(line, part) {
			return strings.TrimSuffix(line, "\n")
		}
	}
	t.Fatalf("no line has %q in:\n%s", part, excerpt(text))
	return ""
}

// JSON decodes a result.
func JSON[T any](t testing.TB, text string) T {
	t.Helper()
	var value T
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in:\n%s", err, excerpt(text))
	}
	return value
}

func excerpt(text string) string {
	const end = 1500
	if len(text) <= 2*end {
		return text
	}
	return text[:end] + "\n[...]\n" + text[len(text)-end:]
}
