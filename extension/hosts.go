package extension

import (
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"mcpops/backend/doctor"
	"mcpops/backend/hosts"
	"mcpops/backend/monitor"
	"mcpops/backend/plain"
	"mcpops/backend/policy"
	"mcpops/backend/redact"
)

func (s *Site) load() (*hosts.Set, error) {
	set, err := s.source.Load()
	if err != nil {
		return nil, configError{err}
	}
	return set, nil
}

func (s *Site) findHost(name string) (*hosts.Set, *hosts.Host, error) {
	set, err := s.load()
	if err != nil {
		return nil, nil, err
	}
	h, err := hosts.Find(set.All, name)
	if err != nil {
		return nil, nil, notFound(err)
	}
	return set, h, nil
}

func (s *Site) listHosts(echo.Context) (HostList, error) {
	set, err := s.load()
	if err != nil {
		return HostList{}, err
	}
	list := HostList{ConfigFile: s.source.Path, Warnings: set.Warnings}
	for level := policy.Off; level <= policy.Full; level++ {
		list.Levels = append(list.Levels, Level{level, level.Adds()})
	}
	for _, h := range set.All {
		list.Hosts = append(list.Hosts, s.describe(set, h))
	}
	return list, nil
}

func (s *Site) describe(set *hosts.Set, h *hosts.Host) Host {
	entry := set.Config.Hosts[h.Name]
	host := Host{
		Name: h.Name, Endpoint: redact.New().Text(h.Endpoint.URL), Local: h.Endpoint.Local(), SSH: strings.HasPrefix(h.Endpoint.URL, "ssh://"),
		IsContext: h.IsContext, Default: h.Name == set.Default, Access: h.Access,
		Confirm: h.Confirm, InheritedConfirm: h.Confirm && !entry.Confirm,
		Protect: entry.Protect, ShellIn: entry.ShellIn, AllowBinds: entry.AllowBinds, Lapsed: h.Lapsed, HeldBy: h.HeldBy,
		InheritedProtect: slices.DeleteFunc(slices.Clone(h.Protect), func(p policy.Pattern) bool { return slices.Contains(entry.Protect, p) }),
		IdentityFile:     entry.IdentityFile, DockerCommand: entry.DockerCommand, TimeoutSeconds: entry.TimeoutSeconds,
		Status: HostStatus{State: hostOff},
	}
	if h.Access > policy.Off {
		host.Status.State = hostChecking
		if health, known := s.monitor.Host(h); known {
			host.Status = statusOf(set, h, health)
		}
	}
	return host
}

func statusOf(set *hosts.Set, h *hosts.Host, health monitor.Health) HostStatus {
	if health.Err == nil {
		return HostStatus{State: hostUp, Version: health.Version, Containers: health.Containers, Running: health.Running}
	}
	status := HostStatus{State: hostDown, Problem: redact.New().Text(plain.Text(health.Err.Error()))}
	if h.Access > policy.Off {
		status.Fix = doctor.Retire(set, h)
	}
	return status
}

func (s *Site) changeHost(c echo.Context, change hosts.Change) (Host, error) {
	return s.editHost(c, func(name string) error { return s.source.Set(name, change) })
}

func (s *Site) resetHost(c echo.Context) (Host, error) { return s.editHost(c, s.source.Reset) }

func (s *Site) editHost(c echo.Context, edit func(name string) error) (Host, error) {
	_, before, err := s.findHost(param(c, "host"))
	if err != nil {
		return Host{}, err
	}
	if err := edit(before.Name); err != nil {
		return Host{}, err
	}
	set, err := s.load()
	if err != nil {
		return Host{}, err
	}
	h, err := hosts.Find(set.All, before.Name)
	if err != nil {
		// A hosts file no longer serves a context that has been reset.
		h = &hosts.Host{Name: before.Name, Endpoint: before.Endpoint, IsContext: before.IsContext}
	}
	return s.describe(set, h), nil
}

func (s *Site) testHost(c echo.Context) (HostStatus, error) {
	set, h, err := s.findHost(param(c, "host"))
	if err != nil {
		return HostStatus{}, err
	}
	return statusOf(set, h, s.monitor.Test(c.Request().Context(), h)), nil
}
