package shell

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"gotest.tools/v3/assert"

	"mcpops/backend/redact"
)

// inPieces writes text in random pieces.
func inPieces(random *rand.Rand, text string, write func([]byte) (int, error)) {
	for text != "" {
		n := 1 + random.IntN(min(len(text), 9))
		_, _ = write([]byte(text[:n]))
		text = text[n:]
	}
}

func TestReportsAreFoundHoweverTheyAreSplit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var got strings.Builder
		s := &splitter{
			marker:   func() []byte { return []byte("\x01NONCE") },
			onOutput: func(text []byte) { got.Write(text) },
			onReport: func(r report) { fmt.Fprint(&got, r) },
		}
		inPieces(random, "a\x01NON\x00b\x01\x01NONCE7 3 42 1\n/my app\nA=b\n\x00c", s.Write)
		assert.Equal(t, got.String(), "a\x01NON\x00b\x01{7 3 42 1 /my app A=b\n}c")
	}
}

func TestSecretsAreMaskedWhereverAResultEnds(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		var got bytes.Buffer
		f := &filter{masked: redact.New().With("plum-tractor-violet").Writer(&got)}
		inPieces(random, "é plum-\x1b[1mtractor\x1b[0m-violet €\r\nend", func(p []byte) (int, error) {
			defer f.flush()
			return f.Write(p)
		})
		f.close()
		assert.Equal(t, got.String(), "é "+redact.Mask+" €\nend")
	}
}

func TestProgressBarsCollapse(t *testing.T) {
	for _, redraw := range []string{"\r", "\x1b[1G\x1b[2K"} {
		var got bytes.Buffer
		f := &filter{masked: redact.New().Writer(&got)}
		for i := range 50_000 {
			fmt.Fprintf(f, "%s%d of many", redraw, i)
		}
		f.close()
		assert.Equal(t, got.String(), "49999 of many")
	}
}

func TestOutputFitsAsJSON(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	pieces := []string{"word ", "\"", "\\", "\n", "\t", "é", "😀", "\u2028"}
	for range 300 {
		room, text := 300+random.IntN(500), "first"
		for range random.IntN(2000) {
			text += pieces[random.IntN(len(pieces))]
		}
		text += "last"
		e := ends{limit: 800}
		inPieces(random, text, e.Write)
		got := e.fit(room, nil)
		encoded, err := json.Marshal(got)
		assert.NilError(t, err)
		assert.Assert(t, len(encoded)-2 <= room, "%d of %d", len(encoded), room)
		if head, rest, cut := strings.Cut(got, "\n[truncated: "); cut {
			_, tail, _ := strings.Cut(rest, "]\n")
			assert.Assert(t, strings.HasPrefix(text, head) && strings.HasSuffix(text, tail) && strings.HasSuffix(tail, "last"), got)
		} else {
			assert.Equal(t, got, text)
		}
	}
}

func TestCommandSecrets(t *testing.T) {
	assert.DeepEqual(t, commandSecrets(`export A=plain DB_PASSWORD='p$um tr"ee'; API_TOKEN="fig\"9-x" run; MY_SECRET=$OTHER`), []string{`p$um tr"ee`, `fig"9-x`})
	assert.DeepEqual(t, commandSecrets("mysql -uroot -pFig-tree-1 shop; mkdir -pv a; curl --key server.key; x --password \\\n Fig-tree-2; x --password $P shop-db-9"), []string{"Fig-tree-1", "Fig-tree-2"})
}

func TestPasswordPrompts(t *testing.T) {
	for screen, want := range map[string]bool{
		"Enter password: ":                    true,
		" \x1b[32mPassword\x1b[39m:\r\n > ":   true,
		"Your API token?\r\n":                 true,
		"Password:\r\nName: ":                 false,
		"= App\\User {password: \"x\"}\r\n> ": false,
	} {
		assert.Equal(t, (&command{screen: []byte(screen)}).asksForSecret(), want, "%q", screen)
	}
}

func TestTranscriptIsBounded(t *testing.T) {
	var log transcript
	for range 1000 {
		log.line(strings.Repeat("é", 1000))
	}
	all := log.from(0)
	assert.Assert(t, strings.HasPrefix(all.Text, "[truncated") && len(all.Text) < 2*maxTranscript+100)
	log.line("more")
	assert.Equal(t, log.from(all.Next).Text, "more\n")
}

func TestOnlyWorkKeepsASessionFromIdling(t *testing.T) {
	then := time.Now()
	now, s := then.Add(2*idleLimit), &session{info: Info{LastUsedAt: then}}
	assert.Equal(t, s.idleSince(now), then)
	s.command = &command{done: make(chan struct{})}
	assert.Equal(t, s.idleSince(now), now)
	s.command.tty = true
	assert.Equal(t, s.idleSince(now), then)
}

func TestSessionsAreCapped(t *testing.T) {
	var m Manager
	for range maxSessions {
		m.add(&session{ended: make(chan struct{})})
	}
	_, err := m.reserve()
	assert.ErrorContains(t, err, "64 sessions are open")
	close(m.sessions[0].ended)
	_, err = m.reserve()
	assert.NilError(t, err)
}

func TestAReportPastTheLimitStaysOutOfTheOutput(t *testing.T) {
	var output string
	var reports []report
	s := &splitter{
		marker:   func() []byte { return []byte("\x01NONCE") },
		onOutput: func(text []byte) { output += string(text) },
		onReport: func(r report) { reports = append(reports, r) },
	}
	for _, piece := range []string{"\x01NONCE7 0 42 1\n/app\n", strings.Repeat("x", maxReport), "A=b\x00after"} {
		fmt.Fprint(s, piece)
	}
	assert.Equal(t, output, "after")
	assert.Assert(t, len(reports) == 1 && reports[0].tag == "7" && len(reports[0].envFiles) < maxReport)
}

func TestInputThatIsNotReadIsBounded(t *testing.T) {
	s, c := &session{}, &command{keys: make(chan string, maxUnreadInputs)}
	for range maxUnreadInputs {
		assert.NilError(t, s.press(c, "y", nil))
	}
	assert.ErrorContains(t, s.press(c, "y", nil), "has not read its earlier input")
}

func TestAVariablePastTheLimitIsRefused(t *testing.T) {
	assert.ErrorContains(t, Options{Env: []string{"A=" + strings.Repeat("x", maxVariable)}}.check(), "at most 120 KB")
}
