package stack

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"mcpops/backend/compose"
	"mcpops/backend/engine"
	"mcpops/backend/policy"
)

// keepsValues refuses to put a variable's default, or nothing, in the place of what a container has.
// That may have come from the user's shell, and the default may be an empty folder for a database.
func (j *job) keepsValues(c *engine.Container) error {
	service, t := c.Labels[compose.ServiceLabel], &j.source.template
	for _, name := range j.model.changes(j.model.Services[service], c) {
		if open := t.open(t.text(service, name)); len(open) > 0 {
			return fmt.Errorf("%s would lose its value of %s: there is none for %s, as none is taken from the user's environment; "+
				"they can put the one that they mean in the project's .env file", c.Name, name, strings.Join(open, ", "))
		}
	}
	return nil
}

// changes names the settings that a container has, and its service has otherwise.
// They are those that decide its code, data, logins and addresses.
func (m *model) changes(s *service, c *engine.Container) []string {
	var record struct {
		Config struct{ Cmd, Entrypoint []string }
	}
	_ = json.Unmarshal(c.Raw, &record) // The Engine client has decoded it before.
	changed := map[string]bool{
		"image":      s.Image != "" && s.Image != c.Image,
		"user":       s.User != "" && s.User != c.User,
		"command":    s.Command != nil && !slices.Equal(s.Command, record.Config.Cmd),
		"entrypoint": s.Entrypoint != nil && !slices.Equal(s.Entrypoint, record.Config.Entrypoint),
		"ports":      slices.ContainsFunc(s.Ports, func(p port) bool { return p.movedOn(c) }),
		"volumes":    m.remounts(s, c),
	}
	for _, variable := range c.Env {
		name, had, _ := strings.Cut(variable, "=")
		changed["environment."+name] = s.Environment[name] != had
	}
	for name, had := range c.Labels {
		changed["labels."+name] = s.Labels[name] != had
	}
	maps.DeleteFunc(changed, func(_ string, differs bool) bool { return !differs })
	return slices.Sorted(maps.Keys(changed))
}

// remounts reports whether one of a container's mounts would get another source or another place.
func (m *model) remounts(s *service, c *engine.Container) bool {
	for _, v := range s.Volumes {
		var kept, moved bool
		for _, has := range c.Mounts {
			source, place := has.Name != "" && has.Name == m.Volumes[v.Source].Name, has.Destination == filepath.ToSlash(filepath.Clean(v.Target))
			if v.Type == "bind" {
				source = has.Type == "bind" && policy.OnHost(has.Source) == policy.OnHost(v.Source)
			}
			kept, moved = kept || source && place, moved || source != place
		}
		if v.Source != "" && moved && !kept {
			return true
		}
	}
	return false
}
