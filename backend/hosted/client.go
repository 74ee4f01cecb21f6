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
	"golang.org/x/sync/errgroup"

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
	// maxEntries bounds each list, and maxRounds the questions of one call.
	maxEntries, maxRounds = 2000, 20
)

// client speaks MCP of either era on a connection.
type client struct {
	*conn
	name string
	// masker knows the server's own secrets.
	masker redact.Values
	// instance is nil for an external server.
	instance  *sandbox.Instance
	stateless bool
	// about is the server's answer to the greeting.
	about object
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
	if (version >= stateless || overHTTP != nil && overHTTP.headers(nil).Get(sessionHeader) == "") && c.discover() {
		return nil
	}
	c.speak(version)
	if c.tell(message{Method: "notifications/initialized"}); overHTTP != nil {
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

func (o object) set(key string, value json.RawMessage) {
	if o != nil && len(value) > 0 {
		o[key] = value
	}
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

// catalog asks for all of the server's lists.
func (c *client) catalog(key, settings string) (*catalog, error) {
	ctx, cancel := context.WithTimeoutCause(c.life, answerWait, fmt.Errorf("no answer in %v", answerWait))
	defer cancel()
	about, has := objectOf(c.masker.JSON(c.about["serverInfo"])), objectOf(c.about["capabilities"])
	has.dropNulls()
	var (
		group errgroup.Group
		lists [4][]Entry
	)
	group.Go(func() (err error) {
		// Some servers have tools and do not say so.
		if lists[0], err = c.list(ctx, Tools, "tools/list"); err != nil && (has["tools"] != nil || len(has) == 0) {
			return fmt.Errorf("listing its tools: %w", err)
		}
		return nil
	})
	for i, other := range []struct {
		kind               Kind
		capability, method string
	}{
		{Prompts, "prompts", "prompts/list"},
		{Resources, "resources", "resources/list"},
		{Templates, "resources", "resources/templates/list"},
	} {
		if has[other.capability] != nil {
			group.Go(func() (err error) {
				// The tools are of use without these.
				if lists[i+1], err = c.list(ctx, other.kind, other.method); err != nil {
					c.log(other.method + ": " + err.Error())
				}
				return nil
			})
		}
	}
	err := cmp.Or(group.Wait(), context.Cause(c.life))
	return &catalog{
		Key: key, Settings: settings, Server: about.text("name"), Version: about.text("version"),
		HasResources: has["resources"] != nil, Entries: slices.Concat(lists[:]...),
	}, err
}

func (c *client) list(ctx context.Context, kind Kind, method string) ([]Entry, error) {
	var items []json.RawMessage
	params, size := object{}, 0
	for pages := 1; ; pages++ {
		raw, err := c.send(ctx, method, nil, Caller{}, params)
		if err != nil {
			return nil, err
		}
		result := objectOf(raw)
		var page []json.RawMessage
		if err := json.Unmarshal(c.masker.JSON(result[string(kind)]), &page); err != nil {
			return nil, fmt.Errorf("the answer has no list of %s", kind)
		}
		items, size = append(items, page...), size+len(raw)
		if len(items) > maxEntries || pages > maxEntries || size > MaxMessageBytes {
			return nil, fmt.Errorf("a list has at most %d entries and %d MB", maxEntries, MaxMessageBytes>>20)
		}
		if result.text("nextCursor") == "" {
			return entriesOf(c.name, kind, items), nil
		}
		params["cursor"] = result["nextCursor"]
	}
}
