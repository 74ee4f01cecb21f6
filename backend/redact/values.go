package redact

import (
	"bytes"
	"encoding/json"
)

// Values masks known values and nothing else, for text that must otherwise pass unchanged.
// The zero value masks nothing.
type Values struct {
	known []knownValue
}

// Only returns a masker of these values, in the spellings that [Masker.With] knows.
func Only(values ...string) Values { return Values{New().With(values...).values} }

// Text returns text with the values masked.
func (v Values) Text(text string) string {
	s := scanner{line: text}
	for _, value := range v.known {
		s.findValue(value)
	}
	if len(s.spans) == 0 {
		return text
	}
	return string(appendMasked(nil, text, merge(s.spans), 0, len(text)))
}

// JSON masks the values in each string of a valid document, however it is escaped. All else keeps its bytes.
func (v Values) JSON(doc []byte) []byte {
	if len(v.known) == 0 {
		return doc
	}
	var out []byte
	done := 0
	for start := 0; start < len(doc); start++ {
		if doc[start] != '"' {
			continue
		}
		end := start + 1
		for ; end < len(doc) && doc[end] != '"'; end++ {
			if doc[end] == '\\' {
				end++
			}
		}
		if end >= len(doc) {
			break
		}
		text := peek(doc[start+1 : end])
		if bytes.IndexByte(doc[start:end], '\\') >= 0 {
			_ = json.Unmarshal(doc[start:end+1], &text) // If it fails, the text is searched as it stands.
		}
		if masked := v.Text(text); masked != text {
			quoted, _ := json.Marshal(masked) //nolint:errchkjson // A string always encodes.
			out, done = append(append(out, doc[done:start]...), quoted...), end+1
		}
		start = end
	}
	if out == nil {
		return doc
	}
	return append(out, doc[done:]...)
}
