package jsonc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// maxDepth is how deeply objects and arrays may nest.
const maxDepth = 1000

func parse(text []byte) (hujson.Value, error) {
	if offset := tooDeep(text); offset >= 0 {
		return hujson.Value{}, errorAt(text, offset, fmt.Sprintf("nested more than %d levels deep", maxDepth))
	}
	// hujson wants a line end after a comment on the last line.
	ended := slices.Concat(text, []byte("\n"))
	root, err := hujson.Parse(ended)
	if err != nil {
		return root, syntaxError(text, ended, err)
	}
	return root, findDuplicate(text, &root)
}

// isBlank reports whether text is only blanks and finished comments.
func isBlank(text []byte) bool {
	if trimmed := bytes.TrimSpace(text); len(trimmed) > 0 && trimmed[0] != '/' {
		return false
	}
	if tooDeep(text) >= 0 {
		return false
	}
	v, err := hujson.Parse(slices.Concat(text, []byte("0")))
	return err == nil && v.StartOffset == len(text)
}

// tooDeep returns the offset of the first bracket beyond maxDepth, or -1. The
// parser recurses, so this has to be known before it runs.
func tooDeep(text []byte) int {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '{', '[':
			if depth++; depth > maxDepth {
				return i
			}
		case '}', ']':
			depth--
		case '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case '/':
			i += commentLength(text[i:]) - 1
		}
	}
	return -1
}

// commentLength measures the comment at the start of text. A lone slash has length 1.
func commentLength(text []byte) int {
	var end string
	switch {
	case bytes.HasPrefix(text, []byte("//")):
		end = "\n"
	case bytes.HasPrefix(text, []byte("/*")):
		end = "*/"
	default:
		return 1
	}
	_, rest, _ := bytes.Cut(text[2:], []byte(end))
	return len(text) - len(rest)
}

// syntaxError rewords hujson's error, which has its position only as text,
// counts bytes, and quotes values that may be secrets.
func syntaxError(text, ended []byte, err error) *Error {
	line, column := 1, 1
	_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d:", &line, &column)
	offset := 0
	for range line - 1 {
		offset += bytes.IndexByte(ended[offset:], '\n') + 1
	}
	cause := errors.Unwrap(err).Error()
	switch {
	case isBlank(ended):
		cause = "the file is empty; it needs at least {}"
	case errors.Is(err, io.ErrUnexpectedEOF):
		cause = "the file ends too early; a closing bracket, quote or */ is missing"
	case strings.HasPrefix(cause, `invalid literal: "`):
		cause = `invalid string; close it on the same line, and write a backslash as \\`
	case strings.HasPrefix(cause, "invalid literal: "):
		cause = "invalid value; text and keys need double quotes"
	}
	return errorAt(text, offset+column-1, cause)
}

// findDuplicate refuses a repeated key: programs disagree on which one counts.
func findDuplicate(text []byte, root *hujson.Value) error {
	for v := range root.All() {
		object, ok := v.Value.(*hujson.Object)
		if !ok {
			continue
		}
		seen := make(map[string]int, len(object.Members))
		for _, m := range object.Members {
			key := name(m)
			if first, ok := seen[key]; ok {
				line, _ := position(text, first)
				return errorAt(text, m.Name.StartOffset, fmt.Sprintf("duplicate key %.80q (first on line %d); keep one", key, line))
			}
			seen[key] = m.Name.StartOffset
		}
	}
	return nil
}
