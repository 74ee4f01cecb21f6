package logs

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"gotest.tools/v3/assert"
)

func digest(t *testing.T, lines ...string) Digest {
	t.Helper()
	log := stdout(lines...)
	for i := range log {
		log[i].second = 0
	}
	d, err := Summarise(t.Context(), source("", false, log), Window{Tail: len(lines) + 1}, nil)
	assert.NilError(t, err)
	return d
}

func TestLevelOf(t *testing.T) {
	for want, lines := range map[Level][]string{
		Info: {
			"INFO sync done, 3 errors ignored", `{"level":"info","msg":"retry failed once"}`, "0 errors, 0 failed", "error_log = /dev/stderr", "ready error=nil",
			`{"level":30,"msg":"retry failed"}`, "I0102 12:00:00 sync failed", `{"s":"I","msg":"failed"}`, "Tests: 9, Failures: 0, Errors: 0", "opened error.log", "run with --fail-fast",
			`10.0.0.1 - - "GET /ERROR/no-space-left HTTP/1.1" 404 512`, "[02-Jan-2027 12:00:00] NOTICE: ready to handle connections",
		},
		Warning: {"WARNING: [pool www] server reached pm.max_children setting (5)", "2027/01/02 [warn] 1#1: low on memory"},
		Error: {
			`"GET /cart HTTP/1.1" 502 0`, "level=error msg=boom", "sh: app: not found", "TypeError: x is undefined", "connect ECONNREFUSED 10.0.0.2:5432",
			"exec /app: exec format error", "DATABASE_URL must be set",
			`{"level":50,"msg":"boom"}`, "E0102 12:00:00 boom", "ERRO[0000] boom", "[php:error] boom", "DEBUG=1 but the key is missing", `{"path":"/a","status":503}`,
			"production.ERROR: SQLSTATE[HY000]",
		},
		Fatal: {
			"panic: nil map", "FATAL:  password authentication failed", "Segmentation fault (core dumped)", "nginx: [emerg] unknown directive",
			`WARNING: [pool www] child 7 said into stderr: "NOTICE: PHP message: PHP Fatal error:  Uncaught Error in /a.php:3"`,
		},
	} {
		for _, line := range lines {
			assert.Check(t, LevelOf(line) == want, "%q is %d", line, LevelOf(line))
		}
	}
}

func TestLinesThatDifferInNumbersIdsAndTimesAreOneGroup(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	var lines []string
	for i := range 3000 {
		at := time.Unix(random.Int64N(1<<31), 0).UTC().Format([]string{time.ANSIC, time.RFC3339Nano, "02/Jan/2006:15:04:05 -0700"}[i%3])
		id := fmt.Sprintf("%08x-%04x-%04x-%012x", random.Uint32(), random.IntN(1<<16), random.IntN(1<<16), random.Int64N(1<<48))
		lines = append(lines, fmt.Sprintf(`[%s] req=%s "GET /orders/%d HTTP/1.1" %d took %.1fms`, at, id, i, []int{200, 500}[i%2], random.Float64()*900))
	}
	groups := digest(t, lines...).Groups
	assert.Assert(t, len(groups) <= 4, len(groups))
	failed := 0
	for _, g := range groups {
		if g.Level == Error {
			failed += g.Count
		}
	}
	assert.Equal(t, failed, 1500)
}

func TestATraceStaysWithItsError(t *testing.T) {
	for head, trace := range map[string]string{
		"KeyError: 'DB'":         "Traceback (most recent call last):\n  File \"a.py\", line 1\n    env['DB']\nKeyError: 'DB'",
		"panic: nil map":         "panic: nil map\n\ngoroutine 1 [running]:\nmain.(*T).run(0x1)\n\t/a.go:3 +0x1\nexit status 2",
		"Error: boom":            "Error: boom\n    at f (/a.js:1:2) {\n  code: 'X'\n}",
		"PHP Fatal error:  boom": "PHP Fatal error:  boom\nStack trace:\n#0 /a.php(3): f()\n#1 {main}\n  thrown in /a.php on line 9",
		"java.lang.IllegalStateException: a": "java.lang.IllegalStateException: a" + strings.Repeat("\n\tat a.B.c(B.java:1)", 40) +
			"\nCaused by: java.net.ConnectException" + strings.Repeat("\n\tat d.E.f(E.java:2)", 40),
	} {
		groups := digest(t, strings.Split("started\n"+trace+"\ntick\n"+trace+"\ntick", "\n")...).Groups
		assert.Equal(t, len(groups), 3, head)
		g := groups[1]
		assert.Equal(t, g.Text, head)
		assert.Assert(t, g.Count == 2 && g.Level >= Error && len(g.Trace) >= 2 && len(g.Trace) <= 11, "%+v", g)
		assert.Equal(t, strings.Contains(strings.Join(g.Frames(2), ""), "Caused by"), strings.HasPrefix(head, "java"))
	}
	assert.Equal(t, len(digest(t, "  starting", "  listening", "  ready").Groups), 3)
}

func TestTheEndOfALogOutlastsOlderKinds(t *testing.T) {
	var lines []string
	for i := range 3 * maxGroups {
		lines = append(lines, fmt.Sprintf("ERROR for %c%c%c", 'g'+i%20, 'g'+i/20%20, 'g'+i/400))
	}
	d := digest(t, append(lines, "ERROR giving up")...)
	assert.Equal(t, d.Groups[len(d.Groups)-1].Text, "ERROR giving up")
	assert.Assert(t, len(d.Groups) <= maxGroups)
	assert.Equal(t, len(d.Groups)+d.Ungrouped, d.Lines)
}

func TestTheFirstLineOfAFullTailIsLeftOut(t *testing.T) {
	d, err := Summarise(t.Context(), source("", false, stdout("password=", "rest of a secret", "ready")), Window{Tail: 2}, nil)
	assert.NilError(t, err)
	assert.Assert(t, d.Partial && len(d.Groups) == 1 && d.Groups[0].Text == "ready", "%+v", d)
}

func BenchmarkGroupingDifferentLines(b *testing.B) {
	g := &grouper{groups: [...]map[string]*Group{{}, {}, {}, {}}}
	line := []byte("2027-01-02T12:00:00Z worker handled a visit by ____ to the shop, and could not find the basket of it")
	name := line[bytes.IndexByte(line, '_'):]
	b.SetBytes(int64(len(line)))
	for i := 0; b.Loop(); i++ {
		name[0], name[1], name[2], name[3] = byte('g'+i%20), byte('g'+i/20%20), byte('g'+i/400%20), byte('g'+i/8000%20)
		g.add(Line{Text: line})
	}
}

func TestNoiseCannotCrowdOutAnError(t *testing.T) {
	lines := []string{"ERROR login with hunter2 refused"}
	for i := range 3 * maxGroups {
		lines = append(lines, fmt.Sprintf("visit by %c%c%c", 'g'+i%20, 'g'+i/20%20, 'g'+i/400))
	}
	text := read(t, Query{Group: true, Tail: MaxTail, MaxBytes: 2000}, source("", false, stdout(append(lines, "ERROR disk")...)))
	assert.Assert(t, len(text) <= 2000)
	for _, part := range []string{"[3002 lines read", "[truncated: ", "ERROR login with ***REDACTED*** refused", "ERROR disk"} {
		assert.Assert(t, strings.Contains(text, part), text)
	}
}
