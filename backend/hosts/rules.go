package hosts

import (
	"fmt"
	"maps"
	"slices"

	"mcpops/backend/config"
	"mcpops/backend/policy"
	"mcpops/backend/suggest"
)

func (h *Host) defaultAccess() policy.Access {
	switch {
	case !h.IsContext:
		return policy.Operate
	case h.Endpoint.Local():
		return policy.Shell
	default:
		return policy.Read
	}
}

// applyRules gives each host its own grants, and the restrictions of every name of its endpoint.
func (s *Source) applyRules(set *Set, known []*Host) error {
	pins, err := s.syncPins(set.Config, known)
	if err != nil {
		return err
	}
	// An entry restricts the endpoint that it is about, even when its context has gone or points elsewhere.
	endpointOf := map[string]string{}
	for name, p := range pins {
		endpointOf[name] = p.Endpoint
	}
	for name, entry := range set.Config.Hosts {
		if entry.URL != "" {
			endpointOf[name] = urlID(entry)
		}
	}
	for _, h := range known {
		h.grant(set.Config.Hosts[h.Name], endpointOf[h.Name])
	}
	for _, name := range slices.Sorted(maps.Keys(set.Config.Hosts)) {
		entry := set.Config.Hosts[name]
		named, _ := Find(known, name)
		for _, h := range known {
			if h.id == endpointOf[name] || named != nil && h.id == named.id {
				h.restrict(name, entry)
			}
		}
		if named != nil {
			continue
		}
		// A context that was removed is no fault. A misspelt one would leave its host unrestricted.
		if endpointOf[name] == "" && len(suggest.Nearest(name, Names(known))) > 0 {
			return set.Config.ErrorAt(fmt.Errorf("%q is no Docker context and has no url%s", name, suggest.Hint(name, Names(known))), "hosts", name)
		}
		set.Warnings = append(set.Warnings, fmt.Sprintf("%s has settings for %q, which is no Docker context and has no url", s.Path, name))
	}
	return nil
}

// grant applies what an entry allows beyond the default, if it was given for this endpoint.
func (h *Host) grant(entry config.Host, givenFor string) {
	h.Access = h.defaultAccess()
	level, chosen := entry.Level()
	raises := chosen && level > h.Access
	if (raises || len(entry.ShellIn) > 0 || len(entry.AllowBinds) > 0) && h.IsContext && givenFor != h.id {
		h.Lapsed = givenFor
		return
	}
	h.ShellIn, h.AllowBinds = entry.ShellIn, entry.AllowBinds
	if raises {
		h.Access = level
	}
}

func (h *Host) restrict(name string, entry config.Host) {
	if level, chosen := entry.Level(); chosen && level < h.Access {
		h.Access, h.HeldBy = level, name
		if name == h.Name {
			h.HeldBy = ""
		}
	}
	h.Confirm = h.Confirm || entry.Confirm
	for _, pattern := range entry.Protect {
		if h.protectedBy == nil {
			h.protectedBy = map[policy.Pattern]string{}
		}
		if _, has := h.protectedBy[pattern]; !has {
			h.protectedBy[pattern] = name
			h.Protect = append(h.Protect, pattern)
		}
	}
}
