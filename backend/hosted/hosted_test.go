package hosted

import (
	"bufio"
	"encoding/json"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"testing/synctest"

	"gotest.tools/v3/assert"

	"mcpops/backend/config"
)

func TestASilentServerTimesOutWithAHint(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stdout, server := io.Pipe()
		defer server.Close()
		c := newConn(t.Context())
		c.attach(io.Discard, stdout, func() error { return io.EOF })
		defer c.expect(config.Stdio)()
		assert.ErrorContains(t, (&client{conn: c}).greet(), "needs --transport http or sse")
	})
}

func TestAServerWithNoHandshake(t *testing.T) {
	stdin, toServer := io.Pipe()
	stdout, fromServer := io.Pipe()
	defer fromServer.Close()
	defer toServer.Close()
	go func() {
		for lines := bufio.NewScanner(stdin); lines.Scan(); {
			m := objectOf(lines.Bytes())
			answer := `"error":{"code":-32601,"message":"unknown"}`
			if strings.Contains(string(m["params"]), stateless) {
				answer = `"result":{"supportedVersions":["2026-07-28"],"capabilities":{"tools":{}},"tools":[{"name":"a","inputSchema":{"type":"object"}}]}`
			}
			_, _ = io.WriteString(fromServer, `{"jsonrpc":"2.0","id":`+string(m["id"])+`,`+answer+"}\r\n")
		}
	}()
	c := &client{conn: newConn(t.Context()), name: "new"}
	c.attach(toServer, stdout, func() error { return io.EOF })
	assert.NilError(t, c.greet())
	cat, err := c.catalog("", "")
	assert.NilError(t, err)
	assert.Equal(t, cat.Entries[0].Exported, "new__a")
}

func TestAnOutlineKeepsTheID(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		noise := make([]byte, random.IntN(40))
		for i := range noise {
			noise[i] = `"\{}[]a,`[random.IntN(8)]
		}
		doc := `{"result":{"id":9,"a":[` + string(encode(string(noise))) + `]},"id":7}`
		f, cut := frame{tooLarge: true}, random.IntN(len(doc))
		_, _ = f.Write([]byte(doc[:cut]))
		_, _ = f.Write([]byte(doc[cut:]))
		assert.Equal(t, string(f.data), `{"result":{},"id":7}`, doc)
	}
}

func TestEvents(t *testing.T) {
	var got []string
	readEvents(strings.NewReader(": ping\r\n\r\nevent: a\r\ndata: {\r\ndata:}\r\n\r\nid: 1\ndata:\n\ndata: cut"), func(event string, data frame) {
		got = append(got, event+string(data.data))
	})
	assert.DeepEqual(t, got, []string{"a{ }"})
}

func TestExportedNames(t *testing.T) {
	seen := map[string]bool{}
	for _, name := range []string{"a_b", "a.b", "a/b", "ä b", strings.Repeat("x", 70), strings.Repeat("x", 71)} {
		exported := exportedName(strings.Repeat("s", config.MaxServerName), name)
		assert.Assert(t, !seen[exported] && len(exported) <= maxNameBytes && !strings.ContainsAny(exported, "./ä "), exported)
		seen[exported] = true
	}
}

func TestBadToolsAreWithheld(t *testing.T) {
	for definition, problem := range map[string]string{
		`7`:            "no name",
		`{"name":"a"}`: "bad input schema",
		`{"name":"a","inputSchema":{"type":"string"}}`:                                        "bad input schema",
		`{"name":"a","inputSchema":{"type":"object","required":"b"}}`:                         "bad input schema",
		`{"name":"a","inputSchema":{"type":"object"},"description":7}`:                        "bad definition",
		`{"name":"a","inputSchema":{"type":"object"},"execution":{"taskSupport":"required"}}`: "task",
	} {
		_, err := entryOf("s", Tools, json.RawMessage(definition))
		assert.ErrorContains(t, err, problem, definition)
	}
	e, err := entryOf("s", Tools, json.RawMessage(`{"name":"a","title":null,"outputSchema":7,"inputSchema":{"type":"object","properties":{"b":true}}}`))
	assert.NilError(t, err)
	assert.Equal(t, string(e.Definition), `{"inputSchema":{"properties":{"b":{}},"type":"object"},"name":"s__a"}`)
}

func TestADamagedCacheIsUnknown(t *testing.T) {
	c := cache(t.TempDir())
	cat := &catalog{Key: "k", Entries: entriesOf("s", Prompts, []json.RawMessage{[]byte("{\n\"name\": \"a\", \"arguments\": [\n]}")})}
	assert.NilError(t, c.write("s", cat))
	assert.DeepEqual(t, c.read("s", "k"), cat)
	assert.Assert(t, c.read("s", "other") == nil)
	data, err := os.ReadFile(c.path("s"))
	assert.NilError(t, err)
	for size := range data {
		assert.NilError(t, os.WriteFile(c.path("s"), data[:size], 0o600))
		assert.Assert(t, c.read("s", "k") == nil, size)
	}
}

func TestOnlyAWholeLinkLosesItsPrefix(t *testing.T) {
	got := withoutPrefix([]byte(`{"uri":"hosted://a/x://1","html":"<a href=\"hosted://a/x://1\">","to":["hosted://a/y"]}`), uriPrefix("a"))
	assert.Equal(t, string(got), `{"uri":"x://1","html":"<a href=\"hosted://a/x://1\">","to":["y"]}`)
}

// A strict client would drop its connection to us, and so lose every other tool.
func TestAnAnswerIsValidUTF8(t *testing.T) {
	c, x := newConn(t.Context()), &exchange{answer: make(chan answer, 1)}
	c.pending[1] = x
	c.receive(frame{data: []byte(`{"jsonrpc":"2.0","id":1,"result":{"text":"caf` + "\xe9" + `"}}`)}, 0)
	assert.Equal(t, string((<-x.answer).result), `{"text":"caf`+"\ufffd"+`"}`)
}
