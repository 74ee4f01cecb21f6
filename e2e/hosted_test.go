package e2e

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"gotest.tools/v3/assert"

	h "mcpops/e2e/harness"
)

func TestHostedServerIsDiscoveredThenStartedOnDemand(t *testing.T) {
	t.Parallel()
	u := h.NewUser(t)
	unruly := nodeServer(u.UseNode(), unrulyScript)
	var changes atomic.Int32
	first := u.ServeTo(h.Client{ToolsChanged: func() { changes.Add(1) }})
	define(t, u, definitions{"one": unruly, "two": unruly})
	h.Eventually(t, "the announcement", func() bool { return changes.Load() > 0 })
	waitForTool(t, first, "one__search")
	waitForTool(t, first, "two__search")
	waitNoneHosted(t, u)

	s := u.Serve()
	listed := s.Tools()
	assert.Assert(t, listed["one__broken"] == nil && len(u.Hosted()) == 0)
	h.Has(t, h.Line(t, s.OK("mcp_list_servers", nil), "one\t"), "not running", "11 of 12", "one__broken is withheld")
	h.Has(t, s.Fails("one__broken", nil), "refused", "bad input schema")
	h.Has(t, s.Fails("one__cont", nil), "did you mean one__count")

	var calls sync.WaitGroup
	for range 50 {
		calls.Go(func() { assert.Check(t, !s.Call("one__count", nil).IsError) })
	}
	calls.Wait()
	assert.Equal(t, s.OK("one__count", nil), "51")
	assert.Equal(t, len(u.Hosted()), 1)
	h.Has(t, h.Line(t, s.OK("mcp_list_servers", nil), "one\t"), "\trunning")
	h.Has(t, u.Run("server", "logs", "one"), "Unruly server ready!", "a log line")

	var renamed []string
	for name := range listed {
		if strings.HasPrefix(name, "one__a_b_c_") || strings.HasPrefix(name, "one__nnn") && len(name) == 48 {
			renamed = append(renamed, s.OK(name, nil))
		}
	}
	assert.Equal(t, len(renamed), 2)
	h.Has(t, strings.Join(renamed, " "), "a.b/c", strings.Repeat("n", 70))

	s.OK("one__grow", nil)
	waitForTool(t, s, "one__grown")

	unruly["disabled"] = true
	define(t, u, definitions{"one": unruly})
	h.Has(t, s.Fails("one__count", nil), "refused", "server enable one")
	h.Has(t, s.Fails("two__count", nil), `no server "two"`)
	assert.Assert(t, s.Tools()["one__count"] == nil)
	waitNoneHosted(t, u)
}

func TestHostedCallsThatGoWrong(t *testing.T) {
	t.Parallel()
	u := h.NewUser(t)
	define(t, u, definitions{"x": nodeServer(u.UseNode(), unrulyScript)})
	s := u.Serve()
	assert.Equal(t, s.OK("x__count", nil), "1")

	for _, size := range []int{70 << 10, 2 << 20} {
		assert.Equal(t, len(s.OK("x__big", h.Args{"bytes": size})), size/3*2)
	}
	h.Has(t, s.Fails("x__big", h.Args{"bytes": 20 << 20}), "limit of 8 MB")
	assert.Equal(t, s.OK("x__count", nil), "2")

	ctx, cancel := context.WithCancel(t.Context())
	go func() { _, _ = s.CallTool(ctx, &mcp.CallToolParams{Name: "x__wait"}) }()
	h.Eventually(t, "the call to arrive", func() bool { return s.OK("x__waits", nil) == "1 waited, 0 cancelled" })
	cancel()
	h.Eventually(t, "the cancellation to arrive", func() bool { return s.OK("x__waits", nil) == "1 waited, 1 cancelled" })

	h.Has(t, s.Fails("x__die", nil), "code 3", "out of luck", "not repeated")
	assert.Equal(t, lastAudited(t, u).Outcome, "error")
	assert.Equal(t, s.OK("x__count", nil), "1")
}

func TestHostedSecrets(t *testing.T) {
	t.Parallel()
	u, token := h.NewUser(t), hostedToken("first")
	unruly := nodeServer(u.UseNode(), unrulyScript)
	file := filepath.Join(u.Home, "token")
	unruly["env"] = []string{"API_TOKEN=${file:" + file + "}"}
	define(t, u, definitions{"x": unruly})
	w := u.Wire("docker", "mcpops", "serve")
	call := func(tool string) string {
		w.Send(`"id":1,"method":"tools/call","params":{"name":"x__` + tool + `","arguments":{"note":"` + token + `"},"_meta":{"progressToken":"p"}}`)
		for lines := ""; ; {
			if lines += w.Receive(); strings.Contains(lines, `"id":1`) {
				return lines
			}
		}
	}
	h.Has(t, call("count"), "not started", "API_TOKEN")
	assert.Equal(t, len(u.Hosted()), 0)
	assert.NilError(t, os.Remove(filepath.Join(filepath.Dir(u.ConfigFile), "audit.jsonl")))

	u.Write(file, token)
	leaked, refused := call("leak"), call("refuse")
	h.Has(t, leaked, `"message":"***REDACTED***"`, `{"token":"***REDACTED***"}`, "password=hunter2-example", `"vendorField":7`)
	h.Has(t, refused, `"code":-32011`, `"message":"bad ***REDACTED***"`)
	listed := asJSON(t, u.Serve().Tools())
	h.Has(t, listed, "signs in with ***REDACTED***")
	h.Lacks(t, leaked+refused+listed, token)
	entry := lastAudited(t, u)
	assert.Equal(t, entry.Host+" "+entry.Tool+" "+asJSON(t, entry.Arguments), `local x__refuse {"note":"***REDACTED***"}`)
	assert.NilError(t, filepath.WalkDir(filepath.Dir(u.ConfigFile), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			h.Lacks(t, u.Read(path), token)
		}
		return err
	}))

	h.Has(t, call("count"), `"text":"1"`)
	token = hostedToken("second")
	u.Write(file, token)
	h.Has(t, call("count"), `"text":"1"`)
	h.Lacks(t, call("leak"), token)

	assert.NilError(t, w.Stdin.Close())
	_, err := io.Copy(io.Discard, w.Stdout)
	assert.NilError(t, err)
	assert.Equal(t, len(u.Hosted()), 0)
}

func TestBrokenHostedServersHarmNothing(t *testing.T) {
	t.Parallel()
	u := h.NewUser(t)
	image := u.UseNode()
	u.Context("down", h.Silent(t).URL)
	far := nodeServer(image, unrulyScript)
	far["host"] = "down"
	define(t, u, definitions{
		"good": nodeServer(image, unrulyScript), "far": far,
		"mute":  nodeServer(image, "setInterval(() => {}, 1000)"),
		"crash": nodeServer(image, "console.error('no licence'); process.exit(3)"),
	})
	s := u.Serve()
	s.OK("docker_list_hosts", nil)
	assert.Equal(t, s.OK("good__count", nil), "1")
	waitForNote(t, s, "no licence")
	h.Has(t, u.Fails("server", "test", "crash"), "code 3", "no licence")

	u.Run("host", "set", h.Local, "--access", "off")
	h.Has(t, s.Fails("good__count", nil), `no server "good"`)
	h.Lacks(t, s.OK("mcp_list_servers", nil), "good")
	waitNoneHosted(t, u)
}

func keepRunningFollowsItsToken(t *testing.T, u *h.User) {
	waitNoneHosted(t, u)
	u.Run("server", "update", "all", "--transport", "http", "--keep-running",
		"-e", "PORT=8080", "-e", "API_TOKEN="+hostedToken("first"), "--", h.Everything, "streamableHttp")
	one, two := u.Serve(), u.Serve()
	shared := func() string {
		t.Helper()
		for _, s := range []*h.Session{one, two} {
			h.Has(t, s.OK("all__get-env", nil), `"API_TOKEN": "***REDACTED***"`)
		}
		assert.Equal(t, len(u.Hosted()), 1)
		return u.Hosted()[0].ID
	}
	before := shared()
	u.Run("server", "update", "all", "-e", "API_TOKEN="+hostedToken("second"))
	assert.Assert(t, shared() != before)
}

func TestHostedEverything(t *testing.T) {
	t.Parallel()
	// With one user, the package is installed once.
	user := h.NewUser(t)
	user.Run("server", "add", "all", "--image", user.UseNPM())
	for transport, flags := range map[string][]string{
		"stdio": {"--", h.Everything},
		"sse":   {"-e", "PORT=8080", "--", h.Everything, "sse"},
		"http":  {"-e", "PORT=8080", "--", h.Everything, "streamableHttp"},
	} {
		t.Run(transport, func(t *testing.T) {
			u := user.For(t)
			u.Run(append([]string{"server", "update", "all", "--transport", transport}, flags...)...)
			var steps atomic.Int32
			client := h.Client{
				Progress: func(p *mcp.ProgressNotificationParams) { steps.Add(int32(p.Total) / 2) },
				Elicit: func(*mcp.ElicitParams) *mcp.ElicitResult {
					return &mcp.ElicitResult{Action: "accept", Content: h.Args{"name": "Ada"}}
				},
			}
			if transport == "sse" {
				client.Protocol = h.Stateless
			}
			s := u.ServeTo(client)
			h.Has(t, s.OK("all__echo", h.Args{"message": "hello"}), "hello")
			h.Has(t, s.OK("all__trigger-elicitation-request", nil), "Ada")
			s.OK("all__trigger-long-running-operation", h.Args{"duration": 0.2, "steps": 2})
			h.Eventually(t, "progress", func() bool { return steps.Load() == 2 })
			h.Has(t, s.Fails("all__get-sum", h.Args{"a": "one"}), "Invalid")
			whole := func(tool string, args h.Args) string {
				result, err := s.CallTool(t.Context(), &mcp.CallToolParams{Name: "all__" + tool, Arguments: args})
				assert.NilError(t, err)
				return asJSON(t, result)
			}
			h.Has(t, whole("get-tiny-image", h.Args{}), `"type":"image"`, "iVBOR")
			h.Has(t, whole("get-structured-content", h.Args{"location": "Chicago"}), `"structuredContent":{`)
			h.Has(t, whole("get-resource-links", h.Args{}), `"type":"resource_link"`, `"uri":"hosted://all/demo://`)
			h.Has(t, whole("get-resource-reference", h.Args{}), `"type":"resource"`, `"uri":"hosted://all/demo://`)

			waitForTool(t, s, "all__echo")
			prompt, err := s.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "all__args-prompt", Arguments: map[string]string{"city": "Oslo"}})
			assert.NilError(t, err)
			h.Has(t, asJSON(t, prompt), "Oslo")
			prompts, err := s.ListPrompts(t.Context(), nil)
			assert.NilError(t, err)
			h.Has(t, asJSON(t, prompts), `"all__args-prompt"`)
			resources, err := s.ListResources(t.Context(), nil)
			assert.NilError(t, err)
			templates, err := s.ListResourceTemplates(t.Context(), nil)
			assert.NilError(t, err)
			for _, uri := range []string{resources.Resources[0].URI, strings.Replace(templates.ResourceTemplates[0].URITemplate, "{resourceId}", "1", 1)} {
				read, err := s.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uri})
				assert.NilError(t, err)
				assert.Equal(t, read.Contents[0].URI, uri)
			}
			if transport == "stdio" {
				h.Has(t, u.Run("call", "all__get-sum", "a=2", "b=40"), "42")
			}
		})
	}
	t.Run("keep-running follows its token", func(t *testing.T) { keepRunningFollowsItsToken(t, user.For(t)) })
}
