package e2e

import (
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"gotest.tools/v3/assert"

	h "mcpops/e2e/harness"
)

func TestPrompts(t *testing.T) {
	t.Parallel()
	h.EachEra(t, func(t *testing.T, protocol string) {
		u := h.NewUser(t)
		serve := func(flags ...string) *h.Session { return u.ServeTo(h.Client{Protocol: protocol}, flags...) }
		get := func(s *h.Session, name string, arguments map[string]string) string {
			result, err := s.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: name, Arguments: arguments})
			if err != nil {
				return "error: " + err.Error()
			}
			return result.Messages[0].Content.(*mcp.TextContent).Text
		}
		names := func(s *h.Session) (names []string) {
			list, err := s.ListPrompts(t.Context(), nil)
			assert.NilError(t, err)
			for _, p := range list.Prompts {
				names = append(names, p.Name)
			}
			return names
		}

		all := serve()
		assert.DeepEqual(t, names(all), []string{"triage", "health_report", "cleanup_review"})
		h.Has(t, get(all, "triage", map[string]string{"container": "web\n2. x"}), `container="web\n2. x"`, "docker_diagnose", "docker_get_logs")
		h.Has(t, get(all, "health_report", map[string]string{"host": "locl"}), "error: ", "no host", "local")
		h.Has(t, get(all, "triag", nil), `unknown prompt "triag"`)
		h.Lacks(t, get(all, "cleanup_review", nil), "error: ", "docker_prune")

		narrow := serve("--toolsets", "triage")
		h.Has(t, get(narrow, "health_report", nil), "3. Call docker_list_resources")
		h.Lacks(t, get(narrow, "triage", nil), "error: ", "docker_get_logs")

		without := serve("--toolsets", "containers,hosted")
		assert.Equal(t, len(names(without)), 0)
		h.Has(t, get(without, "triage", nil), "error: ")
	})
}
