package hosted

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"mcpops/backend/hosts"
	"mcpops/backend/policy"
	"mcpops/backend/suggest"
)

// UnknownError is a request for something that no server has.
type UnknownError struct{ error }

// route is where a request goes.
type route struct {
	server *server
	// entry is zero while the server has not been listed.
	entry        Entry
	hasResources bool
}

// recheck applies the policy again after a wait. A nil set stands for whatever is in force now.
func (h *Hub) recheck(set *hosts.Set, req Request) (route, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	r, err := h.route(set, req)
	if err == nil && r.entry.Name == "" {
		err = errChanged
	}
	return r, err
}

// route finds what a request is for, or refuses it. The caller holds the lock.
func (h *Hub) route(set *hosts.Set, req Request) (route, error) {
	if set != h.set {
		h.follow()
	}
	name, _, ok := strings.Cut(req.Name, Separator)
	var uri string
	if req.Kind == Resources {
		name, uri, ok = splitURI(req.Name)
	}
	s := h.servers[name]
	if s == nil || !ok {
		def := h.set.Config.Servers[name]
		if _, served := servedHost(h.set, def); def.Disabled && served {
			return route{}, policy.Refuse("server %s is disabled. The user can enable it with: docker mcpops server enable %[1]s", name)
		}
		// A server on a host that is off gets the same answer as one that does not exist.
		return route{}, UnknownError{fmt.Errorf("no server %.100q%s", name, suggest.Hint(name, slices.Sorted(maps.Keys(h.servers))))}
	}
	r := route{server: s}
	if s.catalog == nil {
		return r, nil
	}
	if r.hasResources = s.catalog.HasResources; req.Kind == Resources && r.hasResources && uri != "" {
		r.entry = Entry{Kind: Resources, Name: uri}
		return r, nil
	}
	var offered []string
	var refusal error
	for _, e := range s.catalog.Entries {
		switch why := e.withheld(s.def, h.set.ReadOnly); {
		case e.Kind != req.Kind:
		case e.Exported == req.Name && why == "":
			r.entry = e
			return r, nil
		case e.Exported == req.Name:
			refusal = policy.Refuse("%s is withheld: %s. The user can see what is offered with: docker mcpops server test %s", e.Exported, why, name)
		case why == "":
			offered = append(offered, e.Exported)
		}
	}
	if refusal != nil {
		return r, refusal
	}
	return r, UnknownError{fmt.Errorf("no %s %.100q%s", strings.TrimSuffix(string(req.Kind), "s"), req.Name, suggest.Hint(req.Name, offered))}
}
