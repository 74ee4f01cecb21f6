package stack

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"mcpops/backend/engine"
	"mcpops/backend/policy"
)

// difference is a value that a container has, and the one that its service has in that place.
type difference struct{ setting, has, next string }

// differences compares what decides a container's code, data, logins and addresses.
func (m *model) differences(s *service, c *engine.Container) []difference {
	var record struct {
		Config struct{ Cmd, Entrypoint []string }
	}
	_ = json.Unmarshal(c.Raw, &record) // The Engine client has decoded it before.
	list := []difference{{"image", c.Image, cmp.Or(s.Image, c.Image)}, {"user", c.User, s.User}}
	if s.Command != nil {
		list = append(list, difference{"command", strings.Join(record.Config.Cmd, " "), strings.Join(s.Command, " ")})
	}
	if s.Entrypoint != nil {
		list = append(list, difference{"entrypoint", strings.Join(record.Config.Entrypoint, " "), strings.Join(s.Entrypoint, " ")})
	}
	for _, variable := range c.Env {
		name, value, _ := strings.Cut(variable, "=")
		list = append(list, difference{"environment." + name, value, s.Environment[name]})
	}
	list = slices.Concat(list, relabelled(s, c), republished(s, c), m.remounted(s, c))
	return slices.DeleteFunc(list, func(d difference) bool { return d.has == d.next })
}

func relabelled(s *service, c *engine.Container) (list []difference) {
	for _, name := range slices.Sorted(maps.Keys(c.Labels)) {
		value, kept := s.Labels[name]
		list = append(list, difference{"labels." + name, c.Labels[name], value})
		// A proxy's labels have a route's name in the middle of theirs.
		for other := range s.Labels {
			if _, old := c.Labels[other]; !kept && !old && path.Ext(other) == path.Ext(name) {
				list = append(list, difference{"labels", name, other})
			}
		}
	}
	return list
}

func republished(s *service, c *engine.Container) (list []difference) {
	address := func(ip string) string { return cmp.Or(ip, "0.0.0.0") }
	for _, p := range s.Ports {
		has := p.bindings(c)
		if slices.ContainsFunc(has, func(b binding) bool { return b.HostPort == p.Published && address(b.HostIP) == address(p.HostIP) }) {
			continue
		}
		for _, b := range has {
			list = append(list, difference{"ports", b.HostPort, p.Published}, difference{"ports", address(b.HostIP), address(p.HostIP)})
		}
	}
	return list
}

func (m *model) remounted(s *service, c *engine.Container) (list []difference) {
	mode := map[bool]string{true: "ro", false: "rw"}
	place := func(source string) string {
		if engine.IsName(source) {
			return source
		}
		return policy.OnHost(source)
	}
	mounts, _ := m.mounts(s) // The rules have seen its error.
	for _, next := range mounts {
		source, target := place(next.Source), path.Clean(next.Target)
		i := slices.IndexFunc(c.Mounts, func(has engine.Mount) bool { return has.Destination == target })
		if i < 0 {
			i = slices.IndexFunc(c.Mounts, func(has engine.Mount) bool { return place(cmp.Or(has.Name, has.Source)) == source })
		}
		if i >= 0 && next.Source != "" {
			has := c.Mounts[i]
			list = append(list, difference{"volumes", place(cmp.Or(has.Name, has.Source)), source},
				difference{"volumes", has.Destination, target}, difference{"volumes", mode[has.ReadOnly], mode[next.ReadOnly]})
		}
	}
	return list
}
