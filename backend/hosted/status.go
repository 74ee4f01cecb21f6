package hosted

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"mcpops/backend/output"
	"mcpops/backend/sandbox"
)

const (
	// statusWait keeps a host that is down from holding up the others' states.
	statusWait = 3 * time.Second
	// maxNoteBytes bounds what one server can say of itself.
	maxNoteBytes = 600
)

// List returns the servers that the assistant may know of, how each is doing, and what of it is withheld.
func (h *Hub) List(ctx context.Context) output.Result {
	const name, state = 0, 2
	rows := h.rows()
	if len(rows) == 0 {
		return output.Text("No hosted servers. The user can add one with: docker mcpops server add")
	}
	var ask []string
	for _, row := range rows {
		if row[state] == "" {
			ask = append(ask, row[name])
		}
	}
	if len(ask) > 0 {
		ctx, cancel := context.WithTimeout(ctx, statusWait)
		defer cancel()
		states := h.runtime.Status(ctx, ask...)
		for _, row := range rows {
			row[state] = cmp.Or(row[state], states[row[name]].String(), sandbox.Unknown)
		}
	}
	return output.Table([]string{"NAME", "HOST", "STATE", "TOOLS", "DESCRIPTION", "NOTES"}, rows)
}

// rows leaves out the states that only an engine knows.
func (h *Hub) rows() (rows [][]string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.follow()
	for _, name := range slices.Sorted(maps.Keys(h.set.Config.Servers)) {
		def := h.set.Config.Servers[name]
		host, served := hostOf(h.set, def)
		if !served {
			continue
		}
		hostName, state, tools, notes := "", "external", "", ""
		if host != nil {
			hostName, state = host.Name, ""
		}
		if s := h.servers[name]; s == nil {
			state = "disabled"
		} else {
			tools, notes = s.describe(h.set.ReadOnly)
		}
		rows = append(rows, []string{name, hostName, state, tools, def.Description, notes})
	}
	return rows
}

func (s *server) describe(readOnly bool) (tools, notes string) {
	var all []string
	if s.failure != nil {
		all = append(all, "last attempt: "+output.Head(s.failure.Error(), maxNoteBytes))
	} else if s.catalog == nil && s.live() {
		all = append(all, fmt.Sprint("being listed: ", s.session.status.Load()))
	}
	if s.catalog == nil {
		return "unknown", strings.Join(all, "; ")
	}
	var offered, total int
	var problems []string
	for _, e := range s.catalog.Entries {
		if e.Problem != "" {
			problems = append(problems, fmt.Sprintf("%s is withheld: %s", e.Exported, e.Problem))
		}
		if e.Kind == Tools {
			if total++; e.withheld(s.def, readOnly) == "" {
				offered++
			}
		}
	}
	if len(problems) > 0 {
		all = append(all, output.Head(strings.Join(problems, "; "), maxNoteBytes))
	}
	if tools = fmt.Sprint(offered); offered < total {
		tools = fmt.Sprintf("%d of %d", offered, total)
	}
	return tools, strings.Join(all, "; ")
}
