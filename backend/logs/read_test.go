package logs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"
	"unicode/utf8"

	"gotest.tools/v3/assert"
	is "gotest.tools/v3/assert/cmp"

	"mcpops/backend/redact"
)

const day = "# 2025-01-31 UTC\n"

func numbered(n int) (lines []string) {
	for i := range n {
		lines = append(lines, fmt.Sprintf("INFO request id=%d method=GET path=/api/v1/items status=200 duration=12ms", i))
	}
	return lines
}

func TestFormat(t *testing.T) {
	log := []record{
		{0, 1, "\x1b[32mup\x1b[0m\r\n"},
		{1, 2, "retry token=abc1\n"},
		{2, 2, "retry token=abc2\n"},
		{3, 1, "no newline"},
		{86400, 1, "next run hunter2\n"},
	}
	assert.Equal(t, read(t, Query{}, source("web", false, log)), `# 2025-01-31 UTC (! marks stderr)
12:00:00 up
12:00:01! [x2 to 12:00:02] retry token=***REDACTED***
12:00:03 no newline
# 2025-02-01 UTC
12:00:00 next run ***REDACTED***`)
	assert.Equal(t, read(t, Query{}, source("web", false, nil)), "[no log lines]")
	assert.Equal(t, read(t, Query{Since: second(99999)}, source("web", false, log)), "[no log lines in this time range]")
}

func TestMergeGoesOnPastAFailure(t *testing.T) {
	gone := Source{Name: "gone", Open: func(context.Context, Window) (io.ReadCloser, error) { return nil, errors.New("no such container") }}
	web := source("web", false, []record{{0, 1, "a\n"}, {2, 1, "c\n"}})
	db := source("db", true, []record{{1, 1, "b\r\n"}, {3, 1, "d\r\n"}})
	assert.Equal(t, read(t, Query{Tail: 3}, web, gone, db),
		"[warning: the log of gone could not be read: no such container]\n"+day+"12:00:01 db| b\n12:00:02 web| c\n12:00:03 db| d")
	_, err := Read(t.Context(), []Source{gone}, Query{})
	assert.Error(t, err, "no such container")
}

func TestBrokenStream(t *testing.T) {
	for cause, trailer := range map[string][]byte{
		"the engine reported: disk failed": frame(errorFrame, "disk failed\n"),
		"the stream was cut":               frame(1, "half a frame")[:12],
	} {
		assert.Equal(t, read(t, Query{}, source("web", false, stdout("a"), trailer...)),
			"[warning: the log of web is incomplete: "+cause+"]\n"+day+"12:00:00 a")
	}
}

func TestGrep(t *testing.T) {
	src := source("web", false, stdout(append([]string{"ERROR boom"}, numbered(5000)...)...))
	assert.Equal(t, read(t, Query{Grep: "error|panic"}, src), "[grep: 1 of 5001 lines matched]\n"+day+"12:00:00 ERROR boom")
	assert.Equal(t, read(t, Query{Grep: "Error"}, src), "[grep: 0 of 5001 lines matched]")

	src = source("web", false, stdout("x0", "a", "x1", "b", "c", "d", "x2", "e", "f"))
	assert.Equal(t, read(t, Query{Grep: `x\S`, Context: 1, Tail: 2}, src),
		"[grep: 3 of 9 lines matched; these are the last 2]\n"+day+"12:00:01 a\n12:00:02 x1\n12:00:03 b\n--\n12:00:05 d\n12:00:06 x2\n12:00:07 e")
}

func TestGrepCannotSpellASecret(t *testing.T) {
	src := source("web", false, stdout("saw hun\x1b[1mter2", "password=swordfish"))
	for _, guess := range []string{"hun", "password=s", "fish$"} {
		assert.Equal(t, read(t, Query{Grep: guess}, src), "[grep: 0 of 2 lines matched]")
	}
}

func TestOverwrittenText(t *testing.T) {
	src := source("web", false, stdout("ERROR first hun\x1b[1mter2\rINFO second", "1%\r2%\r3%\r4%\r\x1b[K5%\r\x1b[0m"))
	assert.Equal(t, read(t, Query{}, src), day+"12:00:00 INFO second\n12:00:01 5%")
	for grep, want := range map[string]string{
		"ERROR first": "12:00:00 ERROR first " + redact.Mask,
		"^INFO":       "12:00:00 INFO second",
		"%$":          "12:00:01 [2 earlier states match] 3% [CR] 4% [CR] 5%",
	} {
		assert.Equal(t, read(t, Query{Grep: grep}, src), "[grep: 1 of 2 lines matched]\n"+day+want)
	}
	assert.Equal(t, read(t, Query{Grep: "hun"}, src), "[grep: 0 of 2 lines matched]")
}

func TestBadQuery(t *testing.T) {
	for want, q := range map[string]Query{
		"missing closing )": {Grep: "a(\n"}, "at most 2000": {Tail: 2001}, "context must": {Context: -1}, "swap": {Since: second(1), Until: noon},
	} {
		_, err := Read(t.Context(), nil, q)
		assert.ErrorContains(t, err, want)
		assert.Assert(t, !strings.Contains(err.Error(), "\n"))
	}
}

func TestSplitLines(t *testing.T) {
	line := strings.Repeat(".", splitAt-3) + "hunter2" + strings.Repeat(".", 600)
	for _, tty := range []bool{false, true} {
		src := source("web", tty, stdout("a", line, line[:100]+strings.Repeat("-", splitAt-100)))
		open := src.Open
		src.Open = func(ctx context.Context, w Window) (io.ReadCloser, error) {
			body, err := open(ctx, w)
			return io.NopCloser(iotest.OneByteReader(body)), err
		}
		out := read(t, Query{Tail: 1, Until: second(1)}, src)
		assert.Assert(t, out == day+"12:00:01 "+strings.Replace(line, "hunter2", redact.Mask, 1))
		assert.Assert(t, is.Contains(read(t, Query{Grep: "."}, src), "3 of 3 lines"))
	}
	interleaved := []record{{0, 1, line[:splitAt]}, {1, 2, "between\n"}, {0, 1, line[splitAt:] + "\n"}}
	assert.Assert(t, is.Regexp(`! between\n12:00:00 \.+\*\*\*REDACTED\*\*\*\.+$`, read(t, Query{Tail: 2, MaxBytes: 1 << 20}, source("web", false, interleaved))))
}

func TestTailThatStartsInsideALine(t *testing.T) {
	src := source("web", false, stdout("a", "password="+strings.Repeat("s", 20*splitAt), "b"))
	assert.Equal(t, read(t, Query{Tail: 2}, src), day+"12:00:01 password="+redact.Mask+"\n12:00:02 b")
}

func TestTailThatStartsInsideAKey(t *testing.T) {
	key := slices.Concat([]string{"-----BEGIN PRIVATE" + " KEY-----"}, slices.Repeat([]string{strings.Repeat("Zm9v", 16)}, 30),
		[]string{"Zm9vYg", "-----END PRIVATE" + " KEY-----", "ready"})
	for tail := 1; tail <= len(key); tail++ {
		out := read(t, Query{Tail: tail}, source("web", false, stdout(key...)))
		assert.Assert(t, !strings.Contains(out, "Zm9v") && strings.HasSuffix(out, "ready"), out)
	}
}

func TestLongLines(t *testing.T) {
	pad := strings.Repeat("é", 5000)
	out := read(t, Query{Grep: "needle"}, source("web", false, stdout(pad+"needle"+pad[:6000])))
	assert.Assert(t, is.Regexp(`\n12:00:00 \[truncated: 9500 bytes\] é+needleé+ \[truncated: 4506 more bytes.*\]$`, out))

	out = read(t, Query{Grep: "hun"}, source("web", false, stdout(strings.Repeat(".", MaxLine-3)+"hunter2")))
	assert.Equal(t, out, "[grep: 0 of 1 lines matched; 1 too long to search to the end]")
}

func TestBudgetKeepsTheNewestAndLeadsToTheRest(t *testing.T) {
	src := source("web", false, stdout(numbered(300)...))
	marker := regexp.MustCompile(`^\[truncated: (\d+) earlier lines; get them with until=(\S+)\]`)
	q, left := Query{Tail: 2000, MaxBytes: 4000}, 300
	for left > 0 {
		out := read(t, q, src)
		assert.Assert(t, len(out) <= q.MaxBytes)
		assert.Assert(t, strings.HasSuffix(out, numbered(left)[left-1]))
		if left -= strings.Count(out, "INFO"); left > 0 {
			m := marker.FindStringSubmatch(out)
			assert.Equal(t, m[1], fmt.Sprint(left))
			var err error
			q.Until, err = ParseTime(m[2], noon)
			assert.NilError(t, err)
		}
	}
}

func TestParseTime(t *testing.T) {
	const h = time.Hour
	for in, ago := range map[string]time.Duration{
		"10m": h / 6, "1h30m": h * 3 / 2, "2d": 48 * h, "1w1d1h": 193 * h, "1.5d": 36 * h, "-2h": 2 * h, "2h ago": 2 * h, "now": 0,
		"2025-01-31": 12 * h, "2025-01-31 11:00": h, "2025-01-31T11:00:00": h, "2025-01-31T12:00:00+02:00": 2 * h,
		"2025-01-31T11:59:59.5Z": time.Second / 2, "1738321200": h, "1738324799.5": time.Second / 2,
	} {
		got, err := ParseTime(in, noon)
		assert.NilError(t, err)
		assert.Equal(t, noon.Sub(got), ago, in)
	}
	for _, in := range []string{"10", "yesterday", "d", "2025-13-01", "99999999w", "1738321200000", "1d-5h"} {
		_, err := ParseTime(in, noon)
		assert.ErrorContains(t, err, "is not a time", in)
	}
}

func FuzzRead(f *testing.F) {
	log := stdout("a", "a", "\x1b[1mhunter2", "b")
	f.Add(encode(log, false, Window{Tail: -1}), false, "", uint16(500))
	f.Add(encode(log, true, Window{Tail: -1}), true, "a|b", uint16(90))
	f.Fuzz(func(t *testing.T, body []byte, tty bool, grep string, budget uint16) {
		out, err := Read(t.Context(), fixed(body, tty), Query{Tail: 5, Grep: grep, Context: 1, MaxBytes: int(budget) + 1})
		if err == nil {
			assert.Assert(t, len(out) <= int(budget)+1 && utf8.ValidString(out))
			assert.Assert(t, !strings.Contains(out, "hunter2") && !strings.Contains(out, "\x1b"))
		}
	})
}

func FuzzPatternAgreesWithRegexp(f *testing.F) {
	f.Add("err(or)?|fail+ed", "FAILLED")
	f.Add("disk", "di\u017f\u212a")
	f.Add("größe [0-9]", "GRÖßE 1")
	f.Fuzz(func(t *testing.T, expr string, text string) {
		if p, err := Compile(expr); err == nil {
			assert.Equal(t, p.Match([]byte(text)), p.re.MatchString(text))
		}
	})
}

func benchmark(b *testing.B, lines int, q Query) {
	b.Helper()
	body := encode(stdout(numbered(lines)...), false, Window{Tail: -1})
	sources := fixed(body, false)
	b.SetBytes(int64(len(body)))
	b.ReportAllocs()
	for b.Loop() {
		_, err := Read(b.Context(), sources, q)
		assert.NilError(b, err)
	}
}

func BenchmarkTail200(b *testing.B) { benchmark(b, 200+tailSlack, Query{}) }
func BenchmarkGrep(b *testing.B)    { benchmark(b, 50000, Query{Grep: "error|panic"}) }
