package hosted

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpops/backend/redact"
	"mcpops/backend/sandbox"
)

const (
	// The two eras of the protocol: with a handshake, and without.
	handshake = "2025-11-25"
	stateless = "2026-07-28"

	listen = "subscriptions/listen"

	clientInfo = `{"name":"mcpops","version":"1"}`
	// A list is shared by all assistants, so elicitation is claimed whether or not this one has it.
	capabilities = `{"elicitation":{"form":{},"url":{}}}`

	// answerWait is how long a server that has started gets to answer, and to give its lists.
	answerWait = 75 * time.Second
	// maxRounds bounds how often one call may come back with questions.
	maxRounds = 20
)

// client speaks MCP of either era on a connection.
type client struct {
	*conn
	name string
	// masker knows the server's own secrets.
	masker redact.Values
	// instance is nil for an external server.
	instance *sandbox.Instance
	// pool is nil for stdio.
	pool      *http.Transport
	stateless bool
	// about is the server's answer to the greeting.
	about object
}

// newClient has a connection that ends with ctx, and is not yet connected.
func newClient(ctx context.Context, name string) *client {
	return &client{conn: newConn(ctx), name: name}
}

// greet tries the handshake first, since older servers exit or hang on anything else.
func (c *client) greet() error {
	result, err := c.send(c.life, "initialize", nil, Caller{}, object{
		"protocolVersion": encode(handshake), "capabilities": []byte(capabilities), "clientInfo": []byte(clientInfo),
	})
	if err != nil {
		if c.life.Err() == nil && c.discover() {
			return nil
		}
		return err
	}
	c.about = objectOf(result)
	version := cmp.Or(c.about.text("protocolVersion"), handshake)
	// With no session, only the stateless era lets a server ask questions and announce changes.
	overHTTP, _ := c.transport.(*streamable)
	sessionless := overHTTP != nil && !overHTTP.inSession()
	if (version >= stateless || sessionless) && c.discover() {
		return nil
	}
	c.speak(version)
	c.tell(message{Method: "notifications/initialized"})
	if overHTTP != nil {
		go overHTTP.listen()
	}
	return nil
}

func (c *client) speak(version string) {
	c.stateless = version >= stateless
	if overHTTP, ok := c.transport.(*streamable); ok {
		overHTTP.set(versionHeader, version)
	}
}

// discover reports whether the server speaks the stateless era.
func (c *client) discover() bool {
	ctx, cancel := context.WithTimeout(c.life, noticeWait)
	defer cancel()
	c.speak(stateless)
	result, err := c.send(ctx, "server/discover", nil, Caller{}, object{})
	about := objectOf(result)
	if err != nil || !bytes.Contains(about["supportedVersions"], []byte(stateless)) {
		return false
	}
	about.set("serverInfo", objectOf(about["_meta"])[mcp.MetaKeyServerInfo])
	c.about = about
	go func() {
		// It lasts as long as the connection, unless it is cut or the server's lists never change.
		for again := true; again; {
			_, err := c.send(c.life, listen, nil, Caller{}, object{
				"notifications": []byte(`{"toolsListChanged":true,"promptsListChanged":true,"resourcesListChanged":true}`),
			})
			again = errors.Is(err, errCut) && sleep(c.life, noticeWait)
		}
	}()
	return true
}

// watch ends the connection if the server's host goes silent before stop is called.
func (c *client) watch() (stop func()) {
	if c.instance == nil {
		return func() {}
	}
	watched, unwatch := c.instance.Watch(c.life)
	forget := context.AfterFunc(watched, func() { c.end(context.Cause(watched)) })
	return func() {
		forget()
		unwatch()
	}
}

func (c *client) send(ctx context.Context, method string, header http.Header, caller Caller, params object) (json.RawMessage, error) {
	return c.request(ctx, method, header, caller, func(id json.RawMessage) json.RawMessage {
		meta := object{}
		if caller.Progress != nil {
			meta["progressToken"] = id
		}
		if c.stateless {
			meta[mcp.MetaKeyProtocolVersion], meta[mcp.MetaKeyClientInfo] = encode(stateless), []byte(clientInfo)
			meta[mcp.MetaKeyClientCapabilities] = []byte(capabilities)
		}
		if len(meta) > 0 {
			params["_meta"] = encode(meta)
		}
		return encode(params)
	})
}

// call makes a request to its end. A server of the stateless era asks its questions in a result, and is then sent the request again.
func (c *client) call(ctx context.Context, method string, header http.Header, caller Caller, params object) (object, error) {
	defer c.watch()()
	for range maxRounds {
		raw, err := c.send(ctx, method, header, caller, params)
		if err != nil {
			return nil, err
		}
		result := objectOf(raw)
		if result == nil {
			return nil, errors.New("the server's result is not an object")
		}
		if !c.stateless || result.text("resultType") != "input_required" {
			return result, nil
		}
		questions, answers := objectOf(result["inputRequests"]), object{}
		for _, key := range slices.Sorted(maps.Keys(questions)) {
			question := objectOf(questions[key])
			if question.text("method") != elicit {
				return nil, errNotPassedOn
			} else if caller.Ask == nil {
				return nil, errCannotAsk
			} else if answers[key], err = caller.Ask(ctx, question["params"]); err != nil {
				return nil, err
			}
		}
		delete(params, "requestState")
		params.set("requestState", result["requestState"])
		params["inputResponses"] = encode(answers)
	}
	return nil, fmt.Errorf("the server still wanted input after %d rounds", maxRounds)
}
