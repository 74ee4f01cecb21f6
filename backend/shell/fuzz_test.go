package shell

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"gotest.tools/v3/assert"

	"mcpops/backend/redact"
)

// FuzzFraming checks the splitter, fed in pieces, against a plain reading of the whole stream.
func FuzzFraming(f *testing.F) {
	const marker = "\x01NONCE"
	f.Add("a\x01NON\x00b\x01"+marker+"7 3 42 1\n/my app\nA=b\n\x00c", uint8(2))
	f.Add(marker+"\x00"+marker+marker+"\x00\x01N", uint8(0))
	f.Fuzz(func(t *testing.T, stream string, size uint8) {
		var got, want bytes.Buffer
		s := &splitter{
			marker:   func() []byte { return []byte(marker) },
			onOutput: func(text []byte) { got.Write(text) },
			onReport: func(r report) { fmt.Fprint(&got, r) },
		}
		// The last report ends whatever the stream leaves open.
		stream += marker + "\x00"
		for piece := range slices.Chunk([]byte(stream), int(size)+1) {
			_, _ = s.Write(piece)
		}
		for stream != "" {
			var text, body string
			text, stream, _ = strings.Cut(stream, marker)
			body, stream, _ = strings.Cut(stream, "\x00")
			fmt.Fprint(&want, text, parseReport(body))
		}
		assert.Equal(t, got.String(), want.String())
	})
}

// FuzzOutput takes a command's output all the way to a result, with a wait ending after each piece.
func FuzzOutput(f *testing.F) {
	const secret = "plum-tractor-violet"
	f.Add("é \x1b[1m", "\x1b[0m €\r\nend", uint8(3))
	f.Add("10%\r20%\x1b[1G", strings.Repeat("\"word\" ", 99), uint8(200))
	f.Fuzz(func(t *testing.T, before, after string, size uint8) {
		const room = 300
		var all strings.Builder
		kept := ends{limit: room}
		out := &filter{masked: redact.New().With(secret).Writer(io.MultiWriter(&all, &kept))}
		for piece := range slices.Chunk([]byte(before+secret+after), int(size)+1) {
			_, _ = out.Write(piece)
			out.flush()
		}
		out.close()
		assert.Assert(t, !strings.Contains(all.String(), secret) && !strings.Contains(all.String(), "\x1b"), "%q", &all)
		result := kept.fit(room, nil)
		assert.Assert(t, utf8.ValidString(result) && escapedLen(result) <= room, "%q", result)
	})
}

func FuzzQuotedWordsAreReadBack(f *testing.F) {
	f.Add("A=it's \"$b\"; c\\", "`x`\n")
	f.Fuzz(func(t *testing.T, first, second string) {
		commandSecrets(first)
		if first == "" || second == "" {
			return
		}
		single := "'" + strings.ReplaceAll(first, "'", `'\''`) + "'"
		double := `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`").Replace(second) + `"`
		assert.DeepEqual(t, literalWords(single+" "+double), [][]string{{first, second}})
	})
}
