// Package redact masks secrets in text: by the name they are given, by their
// shape, and by their known value. Only the secret is replaced, and masking
// masked text changes nothing.
package redact

import (
	"bytes"
	"sync"
	"unsafe"
)

// Mask stands in for a secret.
const Mask = "***REDACTED***"

// Masker is immutable and safe for concurrent use. A nil Masker masks nothing.
type Masker struct {
	values []knownValue

	indexed sync.Once
	index   *index
}

// New returns a Masker that masks by name and by shape.
func New() *Masker { return &Masker{} }

// Text returns s with its secrets masked.
func (m *Masker) Text(s string) string {
	if m == nil {
		return s
	}
	if out := m.Append(make([]byte, 0, len(s)), view(s)); string(out) != s {
		return string(out)
	}
	return s
}

// Append appends text to dst with its secrets masked. The two must not overlap.
func (m *Masker) Append(dst, text []byte) []byte {
	lines := Lines{masker: m}
	for {
		line, rest, more := bytes.Cut(text, []byte{'\n'})
		dst = append(dst, lines.Mask(line)...)
		if !more {
			return dst
		}
		dst, text = append(dst, '\n'), rest
	}
}

// view lends s as bytes, which must not be changed.
func view(s string) []byte {
	return unsafe.Slice(unsafe.StringData(s), len(s)) //nolint:gosec // Read-only.
}

// peek lends b as a string, which must not outlive the next change of b.
func peek(b []byte) string {
	return unsafe.String(unsafe.SliceData(b), len(b)) //nolint:gosec // Short-lived.
}
