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

// row is a server as the assistant sees it.
type row struct{ name, host, state, tools, description, notes string }

// List returns the servers that the assistant may know of, how each is doing, and what of it is withheld.
func (h *Hub) List(ctx context.Context) output.Result {
	rows := h.rows()
	if len(rows) == 0 {
		return output.Text("No hosted servers. The user can add one with: docker mcpops server add")
	}
	var ask []string
	for _, r := range rows {
		if r.state == "" {
			ask = append(ask, r.name)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, statusWait)
	defer cancel()
	states := h.runtime.Status(ctx, ask...)
	table := make([][]string, len(rows))
	for i, r := range rows {
		table[i] = []string{r.name, r.host, cmp.Or(r.state, states[r.name].String()), r.tools, r.description, r.notes}
	}
	return output.Table([]string{"NAME", "HOST", "STATE", "TOOLS", "DESCRIPTION", "NOTES"}, table)
}

// rows leaves out the states that only an engine knows.
func (h *Hub) rows() (rows []row) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.follow()
	for _, name := range slices.Sorted(maps.Keys(h.set.Config.Servers)) {
		def := h.set.Config.Servers[name]
		if _, served := servedHost(h.set, def); !served {
			continue
		}
		r := row{name: name, host: sandbox.HostOf(h.set, def), description: def.Description}
		if def.Disabled {
			r.state = "disabled"
		} else {
			r.tools, r.notes = h.servers[name].describe(h.set.ReadOnly)
			if def.URL != "" {
				r.state = sandbox.External
			}
		}
		rows = append(rows, r)
	}
	return rows
}

// describe counts the tools on offer, and says what is wrong.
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
