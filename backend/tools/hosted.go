package tools

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"mcpops/backend/gate"
	"mcpops/backend/hosted"
	"mcpops/backend/output"
	"mcpops/backend/plain"
	"mcpops/backend/policy"
)

const (
	// maxHostedTools is how many hosted tools are listed. Clients stop at 40 to 128 in all.
	maxHostedTools = 60

	callToolName = "mcp_call_tool"
)

func listServers(s *services) *Tool {
	return define(Tool{
		Name: "mcp_list_servers", Toolset: hostedToolset, Access: policy.Read, Reach: NoHost,
		Description: "List the user's hosted MCP servers, whose tools are SERVER__TOOL.",
	}, func(ctx context.Context, _ *gate.Call, _ string, _ struct{}) (output.Result, error) {
		return s.hub.List(ctx), nil
	})
}

// standIns are listed in place of the hosted tools when there are too many. They need no
// access, since an external server needs no host.
func standIns(s *services) []*Tool {
	type search struct {
		Query string `json:"query" required:"true" help:"Keywords, or a tool's or a server's name"`
		Limit int    `json:"limit" default:"5" range:"1-20"`
	}
	return []*Tool{
		define(Tool{
			Name: "mcp_search_tools", Toolset: hostedToolset, Reach: NoHost,
			Description: "Find tools of the user's hosted MCP servers, with their arguments. mcp_list_servers names the servers.",
		}, func(_ context.Context, call *gate.Call, _ string, in search) (output.Result, error) {
			// They were masked as they were listed. By name, the schema of a "password" would be too.
			call.Masked()
			return output.Text(s.hub.Offer().Search(in.Query, in.Limit)), nil
		}),
		{
			Name: callToolName, Toolset: hostedToolset, Reach: NoHost, Effect: Runs,
			Description: "Call a tool that mcp_search_tools found.",
			// Some clients reject an object whose properties are not named.
			Parameters: []Parameter{
				{Name: "name", Type: "string", Required: true, Help: "SERVER__TOOL"},
				{Name: "arguments", Type: "string", Help: "A JSON object"},
			},
		},
	}
}

func isHosted(tool string) bool {
	return tool == callToolName || strings.Contains(tool, hosted.Separator)
}

// unwrap returns the request that a call of mcp_call_tool stands for.
func unwrap(req hosted.Request) (hosted.Request, error) {
	var in struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"`
	}
	decoder := json.NewDecoder(strings.NewReader(string(req.Arguments)))
	decoder.DisallowUnknownFields()
	if decoder.Decode(&in) != nil || in.Name == "" {
		return req, errors.New(`mcp_call_tool takes name and arguments, as in {"name":"SERVER__TOOL","arguments":"{\"key\":1}"}`)
	}
	if text := ""; json.Unmarshal(in.Arguments, &text) == nil {
		in.Arguments = []byte(text)
	}
	req.Name, req.Arguments, req.Untyped = in.Name, in.Arguments, false
	return req, nil
}

// relayed is how a request to a hosted server ended. If the server gave no result, there is an error.
type relayed struct {
	result hosted.Result
	err    error
	// reply is the error as the assistant may see it.
	reply gate.Reply
}

// relay takes a request to a hosted server through the gate, which audits it but leaves its result alone.
// Confirm is as [gate.Request.Ask].
func (r *Runner) relay(ctx context.Context, client string, req hosted.Request, confirm func(string) error) (out relayed) {
	var invalid error
	if req.Kind == hosted.Tools && req.Name == callToolName {
		req, invalid = unwrap(req)
	}
	// No host is opened, so Need says only that the call may be a change.
	audited := gate.Request{Client: client, Tool: req.Name, Arguments: req.Arguments, Need: policy.Operate, Ask: confirm}
	switch req.Kind {
	case hosted.Prompts:
		audited.Tool = "prompts/get " + req.Name
	case hosted.Resources:
		audited.Tool = "resources/read"
		audited.Arguments, _ = json.Marshal(map[string]string{"uri": req.Name}) //nolint:errchkjson // Strings always encode.
	}
	out.reply = r.gate.Do(ctx, audited, func(ctx context.Context, call *gate.Call) (_ output.Result, err error) {
		if !r.serves(hostedToolset) {
			return output.Result{}, leftOut(req.Name, hostedToolset)
		} else if invalid != nil {
			return output.Result{}, invalid
		}
		if out.result, out.err = r.hub.Relay(ctx, call, req); string(out.result["isError"]) == "true" {
			const enoughToAudit = 8 << 10
			return output.Result{}, errors.New(output.Head(hosted.Text(out.result), enoughToAudit))
		}
		return output.Result{}, out.err
	})
	return out
}

// callHosted is for a command line, whose words have no types and which shows only text.
func (r *Runner) callHosted(ctx context.Context, req gate.Request) gate.Reply {
	out := r.relay(ctx, req.Client, hosted.Request{Kind: hosted.Tools, Name: req.Tool, Arguments: req.Arguments, Untyped: true}, req.Ask)
	if out.result != nil {
		out.reply.Text = plain.Text(hosted.Text(out.result))
	}
	return out.reply
}
