// Package charset turns the bytes of a text file into UTF-8, and back.
package charset

import (
	"bytes"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns a file's text without its byte order mark. A file that has none is returned as it is.
func Decode(file []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), file) // Bad UTF-16 becomes U+FFFD.
	return text
}

// EncodeLike returns text in the encoding of the file that it is to replace.
func EncodeLike(file, text []byte) []byte {
	for mark, e := range map[string]encoding.Encoding{
		"\xff\xfe": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"\xfe\xff": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		if bytes.HasPrefix(file, []byte(mark)) {
			data, _ := e.NewEncoder().Bytes(text) // UTF-16 holds every character.
			return data
		}
	}
	// The library's UTF-8 encoder would replace a stray byte, which is the user's to keep.
	if mark := []byte("\ufeff"); bytes.HasPrefix(file, mark) {
		return append(mark, text...)
	}
	return text
}
