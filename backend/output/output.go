// Package output is the form in which results reach the assistant, and the budget that they must fit.
package output

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"

	"mcpops/backend/plain"
	"mcpops/backend/redact"
)

// Result is what an operation has to say, before it is masked and cut.
type Result struct {
	text   string
	isJSON bool
	// Notes follow a text and outlast a cut of it: a host that did not answer must not go unseen.
	// A JSON object gets them as a field.
	Notes []string
	// Rest tells the assistant how to get what the budget cuts off.
	Rest string
}

// Text returns a result of plain lines.
func Text(text string) Result { return Result{text: text} }

// Textf returns a result of formatted lines.
func Textf(format string, args ...any) Result { return Text(fmt.Sprintf(format, args...)) }

// JSON returns a record, which stays valid JSON whatever is cut.
func JSON(record any) (Result, error) {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	// The reader is a model, to which \u003c is noise.
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(record)
	return Result{text: b.String(), isJSON: true}, err
}

// Finish masks a result and then fits it into limit bytes. Everything that a tool returns passes here.
func Finish(r Result, masker *redact.Masker, limit int) (string, error) {
	if r.isJSON {
		if fields, ok := strings.CutPrefix(r.text, `{"`); ok && len(r.Notes) > 0 {
			notes, _ := json.Marshal(r.Notes) //nolint:errchkjson // Strings encode.
			r.text = `{"notes":` + string(notes) + `,"` + fields
		}
		doc, err := masker.JSON([]byte(r.text))
		if err != nil {
			return "", err
		}
		return fitJSON([]byte(plain.JSON(bytes.TrimSpace(doc))), limit, r.Rest)
	}
	// Escapes go first: one in the middle of a secret would hide it from the masker.
	clean := func(text string) string { return masker.Text(plain.Text(strings.TrimRight(text, "\n"))) }
	if len(r.Notes) == 0 {
		return fitText(clean(r.text), limit, r.Rest), nil
	}
	notes := fitText(clean(strings.Join(r.Notes, "\n")), limit/2, "ask for fewer hosts")
	return strings.TrimLeft(fitText(clean(r.text), limit-len(notes)-1, r.Rest)+"\n"+notes, "\n"), nil
}

// Marker returns the mark of a cut.
func Marker(amount, rest string) string {
	if rest != "" {
		amount += "; " + rest
	}
	return "[truncated: " + amount + "]"
}

// fitText keeps the first whole lines that fit.
func fitText(text string, limit int, rest string) string {
	if len(text) <= limit {
		return text
	}
	const amountRoom = 32
	kept := Head(text, limit-len(Marker("", rest))-amountRoom)
	if end := strings.LastIndexByte(kept, '\n'); end > len(kept)/2 {
		return kept[:end+1] + Marker(fmt.Sprintf("%d more lines", strings.Count(text[end:], "\n")), rest)
	}
	return kept + "\n" + Marker(fmt.Sprintf("%d more bytes", len(text)-len(kept)), rest)
}

// Head returns at most the first n bytes of text, ending between characters.
func Head(text string, n int) string {
	if len(text) <= n {
		return text
	}
	for n > 0 && !utf8.RuneStart(text[n]) {
		n--
	}
	return text[:max(n, 0)]
}

// Clip is [Head] with an ellipsis where it cuts.
func Clip(text string, n int) string {
	if len(text) <= n {
		return text
	}
	return Head(text, n) + "…"
}
