package servers

import (
	"context"
	"maps"
	"slices"
	"strings"

	"mcpops/backend/config"
	"mcpops/backend/hosts"
	"mcpops/backend/redact"
	"mcpops/backend/sandbox"
	"mcpops/backend/secrets"
)

// View is a server's definition, with its defaults and without any stored value.
type View struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Enabled     bool   `json:"enabled"`
	// Tools is null when every tool is offered.
	Tools []string `json:"tools"`

	Host       string   `json:"host,omitempty"`
	Image      string   `json:"image,omitempty"`
	Entrypoint string   `json:"entrypoint,omitempty"`
	Command    []string `json:"command,omitempty"`
	Env        []Value  `json:"env,omitempty"`

	Transport   string  `json:"transport"`
	Port        int     `json:"port,omitempty"`
	Path        string  `json:"path,omitempty"`
	KeepRunning bool    `json:"keepRunning"`
	URL         string  `json:"url,omitempty"`
	Headers     []Value `json:"headers,omitempty"`

	Mounts  []string `json:"mounts,omitempty"`
	Network string   `json:"network,omitempty"`
	User    string   `json:"user,omitempty"`
	Memory  string   `json:"memory,omitempty"`
	CPUs    float64  `json:"cpus,omitempty"`
	PIDs    int      `json:"pids,omitempty"`

	// State is one of the sandbox's, and Status the same with any exit code.
	State      string   `json:"state,omitempty"`
	Status     string   `json:"status,omitempty"`
	Containers []string `json:"containers,omitempty"`
	// Problem is why the state is unknown.
	Problem string `json:"problem,omitempty"`
}

// Value is a variable or a header.
type Value struct {
	Name string `json:"name"`
	// Stored says that the value is in the secrets file. Otherwise Value is what the config says.
	Stored bool   `json:"stored"`
	Value  string `json:"value,omitempty"`
}

// Get returns one server without its state, and so dials nothing.
func (m Manager) Get(name string) (View, error) {
	set, err := m.Source.Load()
	if err != nil {
		return View{}, err
	}
	return viewOf(set, name)
}

// List returns the named servers, or all of them, with their states.
func (m Manager) List(ctx context.Context, names ...string) ([]View, error) {
	set, err := m.Source.Load()
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		names = slices.Sorted(maps.Keys(set.Config.Servers))
	}
	views := make([]View, len(names))
	var contained []string
	for i, name := range names {
		if views[i], err = viewOf(set, name); err != nil {
			return nil, err
		}
		if views[i].URL == "" {
			contained = append(contained, name)
		}
	}
	statuses := m.Runtime.Status(ctx, contained...)
	for i := range views {
		v := &views[i]
		if v.URL != "" {
			v.State, v.Status = sandbox.External, sandbox.External
			continue
		}
		status := statuses[v.Name]
		v.State, v.Status, v.Containers = status.State, status.String(), status.Containers
		if status.State == sandbox.Unknown && status.Err != nil {
			v.Status, v.Problem = status.State, redact.New().Text(status.Err.Error())
		}
	}
	return views, nil
}

// viewOf masks the rest too, since the config may have been written by hand.
func viewOf(set *hosts.Set, name string) (View, error) {
	s, err := find(set.Config, name)
	if err != nil {
		return View{}, err
	}
	s = withHost(set, s)
	masker := redact.New()
	return View{
		Name: name, Description: s.Description, Enabled: !s.Disabled, Tools: s.Tools,
		Host: s.Host, Image: s.Image, Entrypoint: s.Entrypoint, Command: masker.Args(s.Command), Env: values(masker, s.Env),
		Transport: s.Transport, Port: s.Port, Path: maskURL(masker, s.Path), KeepRunning: s.KeepRunning,
		URL: maskURL(masker, s.URL), Headers: values(masker, s.Headers),
		Mounts: s.Mounts, Network: s.Network, User: s.User, Memory: s.Memory, CPUs: s.CPUs, PIDs: s.PIDs,
	}, nil
}

func withHost(set *hosts.Set, s config.Server) config.Server {
	s.Host = sandbox.HostOf(set, s)
	return s.WithDefaults()
}

func values(masker *redact.Masker, items []string) []Value {
	var list []Value
	for _, item := range items {
		name, value, inConfig := strings.Cut(item, "=")
		if inConfig && !secrets.OnlyRefers(value) {
			_, value, _ = strings.Cut(masker.Env([]string{item})[0], "=")
		}
		list = append(list, Value{Name: name, Stored: !inConfig, Value: value})
	}
	return list
}
