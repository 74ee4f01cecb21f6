package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"gotest.tools/v3/assert"

	h "mcpops/e2e/harness"
)

// upstream is an external server of one era, made with the SDK.
type upstream struct {
	*mcp.Server
	handler atomic.Value
	url     string
}

func newUpstream(t *testing.T, protocol string, before func(*http.Request)) *upstream {
	up := &upstream{Server: mcp.NewServer(&mcp.Implementation{Name: "upstream", Version: "1"}, &mcp.ServerOptions{SupportedProtocolVersions: []string{protocol}})}
	up.restart(protocol)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if before != nil {
			before(r)
		}
		up.handler.Load().(http.Handler).ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	up.url = server.URL
	up.echo("echo", true)
	return up
}

// restart forgets every session.
func (up *upstream) restart(protocol string) {
	up.handler.Store(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return up.Server }, &mcp.StreamableHTTPOptions{Stateless: protocol == h.Stateless}))
}

func textResult(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}

func (up *upstream) echo(name string, readOnly bool) {
	schema := json.RawMessage(`{"type":"object","properties":{"password":{"type":"string"},"region":{"type":"string","x-mcp-header":"Region"},
		"n":{"type":"integer"},"ids":{"type":"array","items":{"type":"number"}}}}`)
	up.AddTool(&mcp.Tool{Name: name, InputSchema: schema, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: readOnly}},
		func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return textResult(string(req.Params.Arguments)), nil
		})
}

func TestExternalServerAcrossEras(t *testing.T) {
	t.Parallel()
	h.EachEra(t, func(t *testing.T, theirs string) {
		h.EachEra(t, func(t *testing.T, ours string) {
			up, u := newUpstream(t, theirs, nil), h.NewUser(t)
			up.AddTool(&mcp.Tool{Name: "greet", InputSchema: h.Args{"type": "object"}}, func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				if answer, ok := req.Params.InputResponses["who"].(*mcp.ElicitResult); ok {
					return textResult(fmt.Sprint(req.Params.RequestState, " ", answer.Content["name"])), nil
				}
				form := h.Args{"type": "object", "properties": h.Args{"name": h.Args{"type": "string"}}}
				return &mcp.CallToolResult{RequestState: "hello", InputRequests: mcp.InputRequestMap{"who": &mcp.ElicitParams{Message: "Who?", RequestedSchema: form}}}, nil
			})
			define(t, u, definitions{"ext": {"url": up.url}})
			var changes atomic.Int32
			s := u.ServeTo(h.Client{Protocol: ours, ToolsChanged: func() { changes.Add(1) }, Elicit: func(p *mcp.ElicitParams) *mcp.ElicitResult {
				return &mcp.ElicitResult{Action: "accept", Content: h.Args{"name": p.Message}}
			}})
			assert.Equal(t, s.OK("ext__greet", nil), "hello Server ext asks: Who?")
			assert.Equal(t, s.OK("ext__echo", h.Args{"region": " é", "n": 1<<53 + 1}), `{"n":9007199254740993,"region":" é"}`)
			h.Has(t, u.ServeTo(h.Client{Protocol: ours}).Fails("ext__greet", nil), "cannot ask")

			before := changes.Load()
			h.Eventually(t, "a new tool to be announced", func() bool {
				up.echo("later", true)
				return changes.Load() > before && s.Tools()["ext__later"] != nil
			})
			up.restart(theirs)
			s.OK("ext__echo", nil)
		})
	})
}

func TestHostedPolicyHoldsOnCall(t *testing.T) {
	t.Parallel()
	up, u := newUpstream(t, h.Handshake, nil), h.NewUser(t)
	up.echo("write", false)
	up.echo("hidden", true)
	allowed := []string{"echo", "write", "typo"}
	define(t, u, definitions{"ext": {"url": up.url, "tools": allowed}})
	h.Has(t, u.Run("server", "test", "ext"), "echo", "allow-list")
	h.Has(t, u.Try("server", "test", "ext").Stderr, `--tools names "typo"`)
	all, readOnly, without := u.Serve(), u.Serve("--read-only"), u.Serve("--toolsets", "containers")
	refused := func(s *h.Session, tool, why string) {
		t.Helper()
		assert.Assert(t, s.Tools()[tool] == nil)
		h.Has(t, s.Fails(tool, nil), "refused", why)
		h.Has(t, s.Fails("mcp_call_tool", h.Args{"name": tool}), "refused", why)
		entry := lastAudited(t, u)
		assert.Equal(t, entry.Tool+" "+entry.Outcome, tool+" refused")
	}
	check := func() {
		t.Helper()
		refused(all, "ext__hidden", "allow-list")
		refused(readOnly, "ext__write", "--read-only")
		refused(without, "ext__echo", "--toolsets")
		all.OK("ext__write", nil)
		readOnly.OK("ext__echo", nil)
	}
	check()
	assert.Assert(t, all.Tools()["mcp_search_tools"] == nil)
	assert.Equal(t, u.Run("call", "ext__echo", "n=7", "region=7", "ids=1"), `{"ids":[1],"n":7,"region":"7"}`+"\n")
	h.Has(t, u.Fails("call", "ext__echo", "n=many"), "n must be of type integer")

	for i := range 60 {
		allowed = append(allowed, fmt.Sprint("filler", i))
		up.echo(allowed[len(allowed)-1], true)
	}
	define(t, u, definitions{"ext": {"url": up.url, "tools": allowed}})
	waitForTool(t, all, "mcp_call_tool")
	waitForTool(t, readOnly, "mcp_search_tools")
	assert.Assert(t, all.Tools()["ext__echo"] == nil)
	check()
	h.Has(t, all.OK("mcp_search_tools", h.Args{"query": "write hidden"}), "ext__write", `"password":{"type":"string"}`)
	h.Has(t, readOnly.OK("mcp_search_tools", h.Args{"query": "write hidden"}), "No tool matches")
	for _, arguments := range []any{`{"n":1}`, h.Args{"n": 1}} {
		assert.Equal(t, all.OK("mcp_call_tool", h.Args{"name": "ext__echo", "arguments": arguments}), `{"n":1}`)
	}
	h.Has(t, all.Fails("mcp_call_tool", h.Args{"name": "ext__echo", "arguments": "{n"}), "JSON object")
	all.Fails("mcp_call_tool", h.Args{"name": "docker_list_hosts"})

	u.Write(u.ConfigFile, `{"servers": `)
	h.Has(t, all.Fails("ext__echo", nil), "refused", "until this is fixed")
}

func TestExternalHeadersStayWithTheirOrigin(t *testing.T) {
	t.Parallel()
	var strayed, sent atomic.Int32
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { strayed.Add(1) }))
	t.Cleanup(elsewhere.Close)
	token := hostedToken("header")
	up := newUpstream(t, h.Handshake, func(r *http.Request) {
		assert.Check(t, r.Header.Get("X-Api-Key") == token)
		sent.Add(1)
	})
	wayward := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/sse":
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprint(w, `data: {"jsonrpc":"2.0","id":1,"method":"ping"}`+"\n\n")
			fmt.Fprintf(w, "event: endpoint\ndata: %s\n\n", elsewhere.URL)
		case "/denied":
			http.Error(w, "bad key "+r.Header.Get("X-Api-Key"), http.StatusUnauthorized)
		default:
			http.Redirect(w, r, elsewhere.URL, http.StatusTemporaryRedirect)
		}
	}))
	t.Cleanup(wayward.Close)

	u := h.NewUser(t)
	for name, url := range map[string]string{"good": up.url, "moved": wayward.URL, "old": wayward.URL + "/sse", "denied": wayward.URL + "/denied"} {
		u.Run("server", "add", name, "--url", url, "--header", "X-Api-Key: "+token)
	}
	u.Run("server", "test", "good")
	h.Has(t, u.Fails("server", "test", "moved"), "another origin")
	h.Has(t, u.Fails("server", "test", "old"), "another origin")
	h.Has(t, u.Fails("server", "test", "denied"), "401", "bad key ***REDACTED***")
	assert.Assert(t, sent.Load() > 0 && strayed.Load() == 0)
}

func TestACutCallIsNeverReplayed(t *testing.T) {
	t.Parallel()
	up, u := newUpstream(t, h.Handshake, nil), h.NewUser(t)
	link := h.NewLink(t, "tcp", strings.TrimPrefix(up.url, "http://"))
	var runs atomic.Int32
	up.AddTool(&mcp.Tool{Name: "pay", InputSchema: h.Args{"type": "object"}}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		if runs.Add(1) == 1 {
			link.Cut()
		}
		return textResult("paid"), nil
	})
	define(t, u, definitions{"ext": {"url": strings.Replace(link.URL, "tcp://", "http://", 1)}})
	s := u.Serve()
	h.Has(t, s.Fails("ext__pay", nil), "not repeated")
	assert.Equal(t, runs.Load(), int32(1))
	link.Restore()
	assert.Equal(t, s.OK("ext__pay", nil), "paid")
}

func TestAChangedSettingRefreshesTheList(t *testing.T) {
	t.Parallel()
	var mode atomic.Value
	up, u := newUpstream(t, h.Handshake, func(r *http.Request) { mode.Store(r.Header.Get("X-Mode")) }), h.NewUser(t)
	u.Run("server", "add", "ext", "--url", up.url, "--header", "X-Mode: few")
	u.Run("server", "test", "ext")
	s := u.Serve()
	assert.Assert(t, s.Tools()["ext__echo"] != nil)
	up.echo("more", true)
	u.Run("server", "update", "ext", "--header", "X-Mode: many")
	waitForTool(t, s, "ext__more")
	assert.Equal(t, mode.Load(), "many")
}

func TestTheListOfAServerThatWasDeletedByHandIsSwept(t *testing.T) {
	t.Parallel()
	up, u := newUpstream(t, h.Handshake, nil), h.NewUser(t)
	define(t, u, definitions{"gone": {"url": up.url}, "kept": {"url": up.url}})
	u.Run("server", "test", "gone")
	u.Run("server", "test", "kept")
	define(t, u, definitions{"kept": {"url": up.url}})
	u.Run("server", "prune")
	lists, err := filepath.Glob(filepath.Join(filepath.Dir(u.ConfigFile), "catalogs", "*", "*"))
	assert.NilError(t, err)
	assert.Assert(t, len(lists) == 1 && filepath.Base(lists[0]) == "kept.jsonl", lists)
}

func TestCallsThatARestartedServerRefusedAreSentAgain(t *testing.T) {
	t.Parallel()
	const calls = 6
	var armed atomic.Bool
	var arrived, ran atomic.Int32
	together := make(chan struct{})
	up := newUpstream(t, h.Handshake, func(r *http.Request) {
		if !armed.Load() || r.Method != http.MethodPost {
			return
		}
		// All are under way before the first is refused.
		if arrived.Add(1) == calls {
			close(together)
		}
		<-together
	})
	up.AddTool(&mcp.Tool{Name: "count", InputSchema: h.Args{"type": "object"}}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return textResult(fmt.Sprint(ran.Add(1))), nil
	})
	u := h.NewUser(t)
	define(t, u, definitions{"ext": {"url": up.url}})
	s := u.Serve()
	s.OK("ext__echo", nil)

	up.restart(h.Handshake)
	armed.Store(true)
	var group sync.WaitGroup
	for range calls {
		group.Go(func() {
			result := s.Call("ext__count", nil)
			assert.Check(t, !result.IsError, result.Text)
		})
	}
	group.Wait()
	assert.Equal(t, ran.Load(), int32(calls))
}
