package hosted

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mcpops/backend/output"
)

// Search returns the definitions of the tools that best match some words, a line to each.
func (o *Offer) Search(query string, limit int) string {
	type match struct {
		Entry
		score int
	}
	var matches []match
	words := strings.Fields(strings.ToLower(query))
	for _, e := range o.Lists[Tools] {
		m, name, description := match{Entry: e}, strings.ToLower(e.Exported), strings.ToLower(e.Description())
		for _, word := range words {
			switch {
			case name == word:
				m.score += 100
			case strings.Contains(name, word):
				m.score += 3
			case strings.Contains(description, word):
				m.score++
			}
		}
		if m.score > 0 {
			matches = append(matches, m)
		}
	}
	if len(matches) == 0 {
		return "No tool matches. Try other words, or the name of a server from mcp_list_servers."
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.score, a.score) })
	var lines, others []string
	for i, m := range matches {
		if tool := objectOf(m.Definition); i < limit {
			lines = append(lines, fmt.Sprintf("%s: %s\n  arguments: %s", m.Exported, strings.Join(strings.Fields(m.Description()), " "), tool["inputSchema"]))
		} else {
			others = append(others, m.Exported)
		}
	}
	if len(others) > 0 {
		const maxNames = 50
		lines = append(lines, "Also: "+strings.Join(others[:min(len(others), maxNames)], ", "))
		if len(others) > maxNames {
			lines = append(lines, output.Marker(fmt.Sprintf("%d more tools", len(others)-maxNames), "use more exact words"))
		}
	}
	return strings.Join(lines, "\n")
}
