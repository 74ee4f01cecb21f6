package logs

import (
	"strings"
	"testing"
	"unicode/utf8"

	"gotest.tools/v3/assert"
)

// FuzzReassembly checks that lines come out the same wherever the Engine splits them, framed or not,
// and that grouping keeps to its budget and its count.
func FuzzReassembly(f *testing.F) {
	f.Add("a hunter2 é\nb", uint8(5), true, false)
	f.Add("panic: boom 1\n\tat main.go:3\n\x1b[1mhun\x1b[0mter2\r\npanic: boom 2", uint8(40), false, true)
	f.Fuzz(func(t *testing.T, text string, shift uint8, tty, group bool) {
		// The first line is redrawn, so that the text shows although it lies across a split.
		lines := strings.Split(strings.Repeat(" ", splitAt-1-int(shift))+"\r."+text, "\n")
		whole := make([]record, len(lines))
		for i, line := range lines {
			whole[i] = record{i, 1, line + "\n"}
		}
		q := Query{MaxBytes: 1000, Group: group}
		want, err := Read(t.Context(), []Source{source("", false, whole)}, q)
		assert.NilError(t, err)
		assert.Assert(t, len(want) <= q.MaxBytes && utf8.ValidString(want) && !strings.Contains(want, "hunter2"), want)
		got, err := Read(t.Context(), []Source{source("", tty, stdout(lines...))}, q)
		assert.NilError(t, err)
		assert.Equal(t, got, want)

		lines = strings.Split(text, "\n")
		d := digest(t, lines...)
		messages := d.Ungrouped
		for _, g := range d.Groups {
			messages += g.Count
		}
		assert.Assert(t, messages <= d.Lines && d.Lines <= len(lines), "%d messages in %d of %d lines", messages, d.Lines, len(lines))
	})
}
