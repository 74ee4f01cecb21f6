package tools

import (
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"gotest.tools/v3/assert"

	"mcpops/backend/gate"
)

func TestAYesIsForOneCallAndOneUse(t *testing.T) {
	var q questions
	ask := func() string {
		result, err := q.ask(&mcp.CallToolRequest{Params: &mcp.CallToolParamsRaw{Name: "rm", Arguments: []byte(`{"a":1,"b":2}`)}}, "remove web?")
		assert.ErrorIs(t, err, gate.ErrAsked)
		return result.RequestState
	}
	yes := func(state, tool, arguments, question string) error {
		_, err := q.ask(&mcp.CallToolRequest{Params: &mcp.CallToolParamsRaw{
			Name: tool, Arguments: []byte(arguments), RequestState: state,
			InputResponses: mcp.InputResponseMap{answerKey: &mcp.ElicitResult{Action: "accept"}},
		}}, question)
		return err
	}
	assert.ErrorIs(t, yes("", "rm", `{"a":1,"b":2}`, "remove web?"), gate.ErrAsked)
	assert.ErrorContains(t, yes("made up", "rm", `{"a":1,"b":2}`, "remove web?"), "not for this call")
	assert.ErrorContains(t, yes(ask(), "stop", `{"a":1,"b":2}`, "remove web?"), "not for this call")
	assert.ErrorContains(t, yes(ask(), "rm", `{"a":1,"b":3}`, "remove web?"), "not for this call")
	assert.ErrorContains(t, yes(ask(), "rm", `{"a":1,"b":2}`, "remove db?"), "not for this call")
	state := ask()
	assert.NilError(t, yes(state, "rm", `{"b":2, "a":1}`, "remove web?"))
	assert.ErrorContains(t, yes(state, "rm", `{"a":1,"b":2}`, "remove web?"), "not for this call")
}
