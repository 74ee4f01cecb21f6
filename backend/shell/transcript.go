package shell

import (
	"unicode/utf8"

	"mcpops/backend/output"
)

// maxTranscript is how much of its end a transcript is sure to keep.
const maxTranscript = 256 << 10

// transcript is the masked record of a session. The session's lock guards it.
type transcript struct {
	text []byte
	// start is the offset of text.
	start int64
	// grown, if anyone waits, is closed at the next write.
	grown chan struct{}
}

func (t *transcript) Write(p []byte) (int, error) {
	if t.text = append(t.text, p...); len(t.text) > 2*maxTranscript {
		drop := len(t.text) - maxTranscript
		for drop < len(t.text) && !utf8.RuneStart(t.text[drop]) {
			drop++
		}
		t.text, t.start = append(t.text[:0], t.text[drop:]...), t.start+int64(drop)
	}
	if t.grown != nil {
		close(t.grown)
		t.grown = nil
	}
	return len(p), nil
}

// line adds a line of our own.
func (t *transcript) line(text string) {
	if len(t.text) > 0 && t.text[len(t.text)-1] != '\n' {
		text = "\n" + text
	}
	_, _ = t.Write([]byte(text + "\n"))
}

func (t *transcript) from(offset int64) Excerpt {
	next := t.start + int64(len(t.text))
	if offset < t.start {
		return Excerpt{Text: output.Marker("earlier text is not kept", "") + "\n" + string(t.text), Next: next}
	}
	return Excerpt{Text: string(t.text[min(offset, next)-t.start:]), Next: next}
}

func (t *transcript) growth() <-chan struct{} {
	if t.grown == nil {
		t.grown = make(chan struct{})
	}
	return t.grown
}
