package hosted

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
)

type nowhere struct{}

func (nowhere) send(context.Context, message) error { return nil }

// FuzzLines checks that nothing which a server prints keeps a later answer from its caller, or changes it.
func FuzzLines(f *testing.F) {
	f.Add("Listening\r\n{\"level\":30}\n{", "\x1b[32m> ", "a\nb")
	f.Add(`{"jsonrpc":"2.0","id":1,"method":"ping"}`+"\n"+`{"jsonrpc":"2.0","id":2,"error":7}`, "", "}")
	f.Add(`{"jsonrpc":"2.0","method":"notifications/message","params":{"level":"info","data":[1]}}`, "\ufeff", "")
	f.Fuzz(func(t *testing.T, noise, prompt, text string) {
		if strings.Contains(prompt, "{") {
			return
		}
		c := newConn(t.Context())
		c.transport, c.log = nowhere{}, func(string) {}
		x := &exchange{ctx: t.Context(), answer: make(chan answer, 1)}
		result := `{"text":` + string(encode(text)) + `}`
		c.pending[918273645] = x
		r := bufio.NewReaderSize(strings.NewReader(noise+"\n"+prompt+`{"jsonrpc":"2.0","id":918273645,"result":`+result+"}\r\n"), 16)
		for err := error(nil); err == nil; {
			var line frame
			line, err = readLine(r)
			c.receive(line, 0)
		}
		assert.Equal(t, len(x.answer), 1)
		assert.Equal(t, string((<-x.answer).result), result)
	})
}

// FuzzOversizedEvent checks that a result which is too large to keep still leaves its id, and the next event.
func FuzzOversizedEvent(f *testing.F) {
	f.Add(`{"id":9,"a":["\"}\\"]}`, "data: {\n: ping", uint8(5))
	f.Fuzz(func(t *testing.T, result, noise string, cut uint8) {
		if !json.Valid([]byte(result)) {
			result = string(encode(result))
		}
		doc := `{"result":[` + result + `],"id":7}`
		large, at := frame{tooLarge: true}, int(cut)%len(doc)
		_, _ = io.WriteString(&large, doc[:at])
		_, _ = io.WriteString(&large, doc[at:])
		assert.Equal(t, string(large.data), `{"result":[],"id":7}`)

		var last string
		readEvents(strings.NewReader(noise+"\n\nevent: a\r\ndata: {}\r\n\r\n"), func(event string, data frame) { last = event + string(data.data) })
		assert.Equal(t, last, "a{}")
	})
}
