package tools

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
	"gotest.tools/v3/golden"

	"mcpops/backend/policy"
)

const referenceHead = `# Tool reference

<!-- Generated from the inventory by "make docs". -->

Every tool takes ` + "`host`" + ` unless it says otherwise. [Using the tools](usage.md) describes their results.
`

// TestReference writes docs/tools.md under -update, and otherwise checks that it is fresh.
func TestReference(t *testing.T) {
	var b strings.Builder
	b.WriteString(referenceHead)
	toolset := ""
	for _, tool := range Inventory() {
		if tool.Toolset != toolset {
			toolset = tool.Toolset
			fmt.Fprintf(&b, "\n## %s\n", toolset)
		}
		reach := map[Reach]string{AnyHosts: " `host` may be `\"*\"`.", NoHost: " Takes no `host`."}[tool.Reach]
		fmt.Fprintf(&b, "\n### `%s`\n\n%s\n\nNeeds `%s` access.%s\n", tool.Name, strings.ReplaceAll(tool.Description, "<", `\<`), tool.Access, reach)
		if len(tool.Parameters) > 0 {
			b.WriteString("\n| Argument | Type | Default | Meaning |\n|---|---|---|---|\n")
		}
		for _, p := range tool.Parameters {
			kind, standard := p.Type, p.Default
			if p.Enum != nil {
				kind = strings.Join(p.Enum, ", ")
			} else if p.Type == "integer" {
				kind = fmt.Sprintf("%d to %d", p.Min, p.Max)
			}
			if p.Required {
				standard = "required"
			}
			fmt.Fprintf(&b, "| `%s` | %s | %s | %s |\n", p.Name, kind, standard, strings.ReplaceAll(p.Help, "|", `\|`))
		}
	}
	path, err := filepath.Abs("../../docs/tools.md")
	assert.NilError(t, err)
	golden.Assert(t, b.String(), path)
}

func TestEveryToolIsWellFormed(t *testing.T) {
	for _, tool := range Inventory() {
		assert.Assert(t, tool.Access >= policy.Read && slices.Contains(Toolsets(), tool.Toolset), tool.Name)
		assert.Assert(t, tool.Effect == Reads || tool.Access > policy.Read, tool.Name)
		assert.Assert(t, tool.Reach != AnyHosts || tool.Access == policy.Read, tool.Name)
		for _, p := range tool.Parameters {
			assert.Assert(t, p.Name != "" && p.Type != "" && (p.Type != "integer" || p.Max > p.Min), "%s: %+v", tool.Name, p)
		}
	}
}

// The list is in the model's context for the whole of every conversation.
func TestTheDefaultListIsSmall(t *testing.T) {
	o := offer{hosts: []string{"dead", "far", "laptop", "nas", "tls"}, standard: "laptop", highest: policy.Shell}
	list, err := json.Marshal((&Runner{tools: Inventory()}).listing(o))
	assert.NilError(t, err)
	assert.Assert(t, len(list) <= 14_000, len(list))
}
