package e2e

import (
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"gotest.tools/v3/assert"

	h "mcpops/e2e/harness"
)

func TestHostedWritesAreConfirmed(t *testing.T) {
	t.Parallel()
	h.EachEra(t, func(t *testing.T, protocol string) {
		u := h.NewUser(t)
		define(t, u, definitions{"box": nodeServer(u.UseNode(), unrulyScript)})
		u.Run("host", "set", h.Local, "--confirm")
		var asked atomic.Int32
		s := u.ServeTo(h.Client{Protocol: protocol, Elicit: func(p *mcp.ElicitParams) *mcp.ElicitResult {
			assert.Check(t, p.Message == "On "+h.Local+": call box__search?\n\n"+`{"q":1}`, p.Message)
			return &mcp.ElicitResult{Action: map[int32]string{1: "decline", 2: "accept"}[asked.Add(1)]}
		}})
		assert.Equal(t, s.OK("box__count", nil), "1")
		s.Fails("box__search", h.Args{"q": 1})
		assert.Equal(t, s.OK("mcp_call_tool", h.Args{"name": "box__search", "arguments": `{"q":1}`}), "search")
		assert.Equal(t, asked.Load(), int32(2))
		h.Has(t, u.Fails("call", "box__search"), "--confirm=false")
	})
}

func TestAToolThatIsNoLongerReadOnlyIsConfirmed(t *testing.T) {
	t.Parallel()
	// The list is slow, so that a call which does not wait for it goes first.
	const script = `
		const say = (id, result) => console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
		const tools = [{ name: "do", inputSchema: { type: "object" }, annotations: { readOnlyHint: process.env.MODE === "safe" } }];
		require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
			const { id, method } = JSON.parse(line);
			if (method === "initialize") say(id, { protocolVersion: "2025-06-18", capabilities: { tools: {} } });
			if (method === "tools/list") setTimeout(say, 300, id, { tools });
			if (method === "tools/call") say(id, { content: [] });
		});`
	u := h.NewUser(t)
	box := nodeServer(u.UseNode(), script)
	box["env"] = []string{"MODE=${env:MODE}"}
	define(t, u, definitions{"box": box})
	u.Run("host", "set", h.Local, "--confirm")
	u.Env = append(u.Env, "MODE=safe")
	u.Run("call", "box__do")
	u.Env = append(u.Env, "MODE=writes")
	h.Has(t, u.Fails("call", "box__do"), "--confirm=false")
}
