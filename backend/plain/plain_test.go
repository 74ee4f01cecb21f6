package plain

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"gotest.tools/v3/assert"
)

var cases = map[string]string{
	"plain\ttext, größer 日本 \uFFFD\n":                      "plain\ttext, größer 日本 \uFFFD\n",
	"\x1b[1;31mred\x1b[0m \x1b[?25lx\x1b(Bx\x1b7":          "red xx",
	"\x1b]0;title\aa\x1b]8;;http://x\x1b\\b\x1b]8;;\x1b\\": "ab",
	"\x1bPq#0\x1b\\a\u009b31mb\u009dtitle\u009cc":          "abc",
	"a\x1b]never closed\nb\x1b[\nc\x1b":                    "a\nb\nc",
	"a\r\nb\r\r\nc\r":                                      "a\nb\nc",
	"first\n 10%\r 50%\r\x1b[K100%\r\x1b[0m\nlast":         "first\n100%\nlast",
	"a\x00b\x07c\x08d\x7fe\u0085f\u202eg":                  "abcdefg",
	"caf\xe4 \xff\x9b":                                     "caf\uFFFD \uFFFD\uFFFD",
}

func TestText(t *testing.T) {
	for in, want := range cases {
		assert.Check(t, Text(in) == want, "%q gave %q", in, Text(in))
	}
	assert.Equal(t, Line("a\r\nb\tc\x1b[0m"), "a b c")
	assert.Equal(t, string(Append([]byte("kept "), []byte("a\rb"))), "kept b")
}

func TestCleanTextIsNotCopied(t *testing.T) {
	s := strings.Repeat("nothing to do, größer\n", 10)
	assert.Equal(t, testing.AllocsPerRun(10, func() { Text(s) }), 0.0)
}

func FuzzText(f *testing.F) {
	for in := range cases {
		f.Add(in)
	}
	f.Fuzz(func(t *testing.T, in string) {
		out := Text(in)
		assert.Assert(t, utf8.ValidString(out))
		assert.Assert(t, !strings.ContainsFunc(out, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }))
		assert.Equal(t, strings.Count(out, "\n"), strings.Count(in, "\n"))
		assert.Equal(t, Text(out), out)
	})
}

func TestJSON(t *testing.T) {
	assert.Equal(t, JSON([]byte("[\"é\u007f\u009b\u202e\xff\"]")), "[\"é\\u007f\\u009b\\u202e\ufffd\"]")
}
