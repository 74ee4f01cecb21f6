package tools

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"gotest.tools/v3/assert"

	"mcpops/backend/gate"
	"mcpops/backend/policy"
)

func TestAYesIsForOneCallAndOneUse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var q questions
		ask := func() string {
			return q.add(gate.Request{Tool: "rm", Arguments: []byte(`{"a":1,"b":2}`)}, "remove web?")
		}
		yes := func(key, tool, arguments, question string) error {
			return q.redeem(key, gate.Request{Tool: tool, Arguments: []byte(arguments)}, question)
		}
		assert.ErrorContains(t, yes("made up", "rm", `{"a":1,"b":2}`, "remove web?"), "not for this call")
		assert.ErrorContains(t, yes(ask(), "stop", `{"a":1,"b":2}`, "remove web?"), "not for this call")
		assert.ErrorContains(t, yes(ask(), "rm", `{"a":1,"b":3}`, "remove web?"), "not for this call")
		assert.ErrorContains(t, yes(ask(), "rm", `{"a":1,"b":2}`, "remove db?"), "not for this call")
		key := ask()
		assert.NilError(t, yes(key, "rm", `{"b":2, "a":1}`, "remove web?"))
		assert.ErrorContains(t, yes(key, "rm", `{"a":1,"b":2}`, "remove web?"), "not for this call")

		key = ask()
		time.Sleep(answerWait + time.Second)
		assert.ErrorContains(t, yes(key, "rm", `{"a":1,"b":2}`, "remove web?"), "call again")
	})
}

func TestOnlyAcceptingIsAYes(t *testing.T) {
	assert.NilError(t, verdict([]byte(`{"action":"accept"}`), nil))
	for _, answer := range []string{`{"action":"decline"}`, `{"action":"cancel"}`, `{}`, `null`, `"accept"`} {
		assert.ErrorIs(t, verdict([]byte(answer), nil), policy.ErrDeclined, answer)
	}
	assert.ErrorContains(t, verdict([]byte(`{"action":"accept"}`), errors.New("no window")), "could not ask")
}
