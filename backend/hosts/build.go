package hosts

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"mcpops/backend/config"
	"mcpops/backend/plain"
	"mcpops/backend/policy"
)

func (s *Source) build(file *config.File) (*Set, error) {
	set := &Set{Config: file, ReadOnly: s.ReadOnly}
	if s.explicit {
		set.configFlag = " --config " + plain.ShellWord(s.Path)
	}
	known := s.known(set)
	if err := s.applyRules(set, known); err != nil {
		return nil, err
	}
	if file.DefaultHost != "" {
		if _, err := Find(known, file.DefaultHost); err != nil {
			return nil, file.ErrorAt(fmt.Errorf("defaultHost: %w (to drop it: docker mcpops host reset %s%s)", err, plain.ShellWord(file.DefaultHost), set.configFlag), "defaultHost")
		}
	}
	if err := s.choose(set, known); err != nil {
		return nil, err
	}
	served := set.Served()
	wanted, _ := Find(known, cmp.Or(file.DefaultHost, s.currentContext()))
	switch {
	case len(served) == 1:
		set.Default = served[0].Name
	case slices.Contains(served, wanted):
		set.Default = wanted.Name
	case wanted != nil:
		// The built-in context may have made way for another name of its endpoint.
		if i := slices.IndexFunc(served, func(h *Host) bool { return h.id == wanted.id }); i >= 0 {
			set.Default = served[i].Name
		}
	}
	return set, nil
}

// known returns every context and every host given by URL, served or not, with its endpoint.
func (s *Source) known(set *Set) []*Host {
	byName := map[string]*Host{}
	for _, h := range s.contexts(set) {
		byName[h.Name] = h
	}
	for name, entry := range set.Config.Hosts {
		// The flag says which engine is meant, whatever the file calls by the same name.
		if entry.URL != "" && name != s.Named {
			byName[name] = &Host{Name: name}
			byName[name].Endpoint.URL = entry.URL
		}
	}
	known := slices.SortedFunc(maps.Values(byName), func(a, b *Host) int { return strings.Compare(a.Name, b.Name) })
	for _, h := range known {
		if entry := set.Config.Hosts[h.Name]; entry.URL == "" || !h.IsContext {
			h.Problem = cmp.Or(h.Problem, s.applyOptions(set.Config, entry, h))
		}
		if socket := h.Endpoint.Socket(); socket != "" {
			s.watched.add(socket)
		}
		h.id = h.Endpoint.ID()
	}
	return known
}

func (s *Source) applyOptions(file *config.File, entry config.Host, h *Host) error {
	e := &h.Endpoint
	e.DockerCommand = entry.DockerCommand
	e.Timeout = time.Duration(entry.TimeoutSeconds) * time.Second
	e.IdentityFile, _ = file.Resolve(entry.IdentityFile) // Parse has resolved every path once.
	for pem, path := range map[*string]string{&e.TLS.CA: entry.CA, &e.TLS.Cert: entry.Cert, &e.TLS.Key: entry.Key} {
		if path, _ = file.Resolve(path); path == "" {
			continue
		}
		data, err := s.watched.read(path)
		if err != nil || len(data) == 0 {
			return fmt.Errorf("a TLS file cannot be read: %w", cmp.Or(err, errors.New(path+" is empty")))
		}
		*pem = string(data)
	}
	return nil
}

// choose puts the hosts to serve into the set.
func (s *Source) choose(set *Set, known []*Host) error {
	closed := s.isWholeList(set.Config)
	offered := slices.DeleteFunc(slices.Clone(known), func(h *Host) bool {
		_, listed := set.Config.Hosts[h.Name]
		return closed && !listed
	})
	if s.Named != "" {
		h, err := Find(offered, s.Named)
		if err != nil {
			return fmt.Errorf("--context or -H: %w", err)
		}
		offered = []*Host{h}
	}
	for _, name := range s.Only {
		if _, err := Find(offered, name); err != nil {
			return fmt.Errorf("--hosts: %w", err)
		}
	}
	for _, h := range offered {
		if len(s.Only) > 0 && !slices.Contains(s.Only, h.Name) || len(s.Only) == 0 && s.redundant(h, offered) {
			continue
		}
		if s.ReadOnly {
			h.Access = min(h.Access, policy.Read)
		}
		set.All = append(set.All, h)
	}
	return nil
}

// isWholeList reports whether only the file's hosts are served: the user named it, and it gives hosts by URL.
func (s *Source) isWholeList(file *config.File) bool {
	return s.explicit && slices.ContainsFunc(slices.Collect(maps.Values(file.Hosts)), func(h config.Host) bool { return h.URL != "" })
}

// redundant reports whether a host is the built-in context and adds nothing to the others.
func (s *Source) redundant(h *Host, among []*Host) bool {
	if h.Name != builtIn || !h.IsContext || len(among) == 1 {
		return false
	}
	if socket := h.Endpoint.Socket(); socket != "" && !s.watched.add(socket) {
		return true
	}
	return slices.ContainsFunc(among, func(other *Host) bool { return other != h && other.id == h.id })
}
