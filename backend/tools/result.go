package tools

import (
	"bytes"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpops/backend/gate"
	"mcpops/backend/hosted"
)

// textResult is the result of one of our tools. The SDK's own type scans its text three times as it is encoded.
type textResult struct {
	mcp.ResultBase
	Content    []textBlock `json:"content"`
	IsError    bool        `json:"isError,omitempty"`
	ResultType string      `json:"resultType,omitempty"`
}

type textBlock struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

func (v *visit) textResult(reply gate.Reply) *textResult {
	result := &textResult{Content: []textBlock{{"text", reply.Text}}, IsError: reply.IsError}
	if v.stateless() {
		result.ResultType = "complete"
	}
	return result
}

// inputRequired is how a stateless client is asked a question. It repeats its request, with the key and the answer.
func inputRequired(key string, question json.RawMessage) (mcp.Result, error) {
	type request struct {
		Method string          `json:"method"`
		Params json.RawMessage `json:"params"`
	}
	requests, err := json.Marshal(map[string]request{answerKey: {"elicitation/create", question}})
	return &rawResult{fields: hosted.Result{
		"resultType": []byte(`"input_required"`), "requestState": []byte(`"` + key + `"`), "inputRequests": requests,
	}}, err
}

// rawResult is a result whose fields the SDK does not get to decode, and so cannot lose.
type rawResult struct {
	mcp.ResultBase
	fields hosted.Result
}

func (r *rawResult) MarshalJSON() ([]byte, error) {
	// The SDK has added to Meta what the era asks for.
	if len(r.Meta) > 0 {
		var own map[string]json.RawMessage
		_ = json.Unmarshal(r.fields["_meta"], &own) // Few results have any.
		for key, value := range own {
			r.Meta[key] = value
		}
		meta, err := json.Marshal(r.Meta)
		if err != nil {
			return nil, err
		}
		r.fields["_meta"] = meta
	}
	out := []byte("{")
	for key, value := range r.fields {
		name, _ := json.Marshal(key) //nolint:errchkjson // A string always encodes.
		out = append(append(append(append(out, name...), ':'), value...), ',')
	}
	return append(bytes.TrimSuffix(out, []byte(",")), '}'), nil
}
