package hosted

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"mcpops/backend/gate"
	"mcpops/backend/redact"
)

// Request is an assistant's call of a tool, or its request for a prompt or a resource.
type Request struct {
	Kind Kind
	// Name is the exported name or URI.
	Name      string
	Arguments json.RawMessage
	// Untyped arguments are strings and lists of strings, to be converted as the tool's schema says.
	Untyped bool
	Caller
}

// Result is a server's result, field by field.
type Result = map[string]json.RawMessage

// Relay passes a request to its server, which it starts if need be. All that comes back is masked for that server's secrets.
func (h *Hub) Relay(ctx context.Context, call *gate.Call, req Request) (Result, error) {
	result, err := h.relay(ctx, call, req)
	if errors.Is(err, errSessionGone) {
		return h.relay(ctx, call, req)
	}
	return result, err
}

func (h *Hub) relay(ctx context.Context, call *gate.Call, req Request) (Result, error) {
	r, run, err := h.acquire(call, req)
	if err != nil {
		return nil, err
	}
	// Only a fresh list can say that a tool is still read-only.
	stage := run.greeted
	if r.entry.Name == "" || call.Policy().ReadOnly || r.entry.ReadOnly && confirmer(call.Policy(), r.server.name) != nil {
		stage = run.listed
	}
	if err := run.await(ctx, stage, req.Progress); err != nil {
		return nil, fmt.Errorf("server %s did not start: %w", r.server.name, concealed(err, run.values))
	}
	if r, err = h.recheck(call.Policy(), req); err != nil {
		return nil, err
	}
	params, header, err := r.request(req, run.stateless)
	if err != nil {
		return nil, err
	}
	if req.Kind == Tools && !r.entry.ReadOnly {
		if err := h.permit(call, r.server.name, req, params["arguments"]); err != nil {
			return nil, err
		}
	}
	masker := run.masker
	if call.Masker() == nil {
		masker = redact.Values{}
	}
	method := map[Kind]string{Tools: "tools/call", Prompts: "prompts/get", Resources: "resources/read"}[req.Kind]
	result, err := run.call(ctx, method, header, h.guard(req, r.server.name, masker), params)
	if remote, ok := errors.AsType[*RemoteError](err); ok {
		return nil, &RemoteError{Code: remote.Code, Message: masker.Text(remote.Message), Data: masker.JSON(remote.Data)}
	} else if err != nil && run.life.Err() != nil && ctx.Err() == nil && !errors.Is(err, errSessionGone) {
		next := "; the next call starts it again"
		if errors.Is(err, errChanged) {
			next = ""
		}
		return nil, fmt.Errorf("server %s ended during the call, which may have had its effect and was not repeated%s: %w", r.server.name, next, err)
	} else if err != nil {
		return nil, err
	}
	return r.export(result, req.Kind, masker), nil
}

// acquire returns the session that a request is for, which may still be starting.
func (h *Hub) acquire(call *gate.Call, req Request) (route, *session, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	r, refusal := h.route(call.Policy(), req)
	s := r.server
	if s == nil {
		return r, nil, refusal
	}
	// Left to Tend, a new image would end the session under this very call.
	known := s.catalog
	if h.catchUp(s); s.catalog != known {
		r, refusal = h.route(h.set, req)
	}
	// A refused call is audited too, so the secrets are needed either way.
	values, err := h.resolve(s)
	call.Hosted(s.host)
	call.Conceal(values.Values...)
	if refusal != nil {
		return r, nil, refusal
	} else if err != nil {
		return r, nil, fmt.Errorf("server %s was not started: %w", s.name, err)
	}
	if !s.live() {
		h.start(s, values)
	}
	s.session.used = true
	return r, s.session, nil
}

// request puts a request in the server's own terms.
func (r route) request(req Request, stateless bool) (params object, header http.Header, err error) {
	if stateless {
		header = http.Header{"Mcp-Name": {headerValue(r.entry.Name)}}
	}
	if req.Kind == Resources {
		return object{"uri": encode(r.entry.Name)}, header, nil
	}
	arguments := bytes.TrimSpace(req.Arguments)
	if len(arguments) == 0 || string(arguments) == "null" {
		arguments = []byte("{}")
	}
	if arguments[0] != '{' || !json.Valid(arguments) {
		return nil, nil, errors.New(`the arguments must be a JSON object, as in {"name":"value"}`)
	}
	if req.Untyped {
		if arguments, err = typed(arguments, objectOf(r.entry.Definition)["inputSchema"]); err != nil {
			return nil, nil, err
		}
	}
	// A link from one result may come back as an argument.
	arguments = withoutPrefix(arguments, uriPrefix(r.server.name))
	if stateless {
		mirror(header, objectOf(r.entry.Definition)["inputSchema"], arguments)
	}
	return object{"name": encode(r.entry.Name), "arguments": arguments}, header, nil
}

// withoutPrefix takes a prefix off the strings of a JSON document. One that only quotes it stays as it is.
func withoutPrefix(doc []byte, prefix string) (out []byte) {
	for {
		before, after, found := bytes.Cut(doc, []byte(`"`+prefix))
		if out = append(out, before...); !found {
			return out
		}
		if out = append(out, '"'); bytes.HasSuffix(before, []byte(`\`)) {
			out = append(out, prefix...)
		}
		doc = after
	}
}

// guard masks what a server says during a call, and names it in its questions, so that none passes for one of ours.
func (h *Hub) guard(req Request, server string, masker redact.Values) (caller Caller) {
	if req.Progress != nil {
		caller.Progress = func(p Progress) {
			p.Message = masker.Text(p.Message)
			req.Progress(p)
		}
	}
	if req.Ask == nil {
		return caller
	}
	caller.Ask = func(ctx context.Context, params json.RawMessage) (json.RawMessage, error) {
		question := objectOf(masker.JSON(params))
		if question == nil {
			return nil, errors.New("the server's question has no parameters")
		}
		question["message"] = encode("Server " + server + " asks: " + question.text("message"))
		if question.text("mode") == "url" && question["elicitationId"] == nil {
			question["elicitationId"] = encode(rand.Text())
		}
		answer, err := req.Ask(ctx, encode(question))
		if err == nil {
			err = h.stillAllowed(req)
		}
		if err != nil {
			return nil, err
		}
		return answer, nil
	}
	return caller
}
