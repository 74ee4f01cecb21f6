package config

import (
	"cmp"
	"net/url"
	"strings"
)

// The transports of a hosted server.
const (
	Stdio = "stdio"
	SSE   = "sse"
	HTTP  = "http"
)

// What a hosted server gets unless its definition says otherwise.
const (
	DefaultImage  = "node:20-slim"
	DefaultPort   = 8080
	DefaultMemory = "1g"
	DefaultCPUs   = 1
	DefaultPIDs   = 256
)

// Server is a hosted MCP server: a container on a host or, with URL, an external one.
type Server struct {
	Description string `json:"description"`
	Disabled    bool   `json:"disabled"`
	// Tools, unless nil, are the only ones offered.
	Tools []string `json:"tools"`

	Host       string   `json:"host"`
	Image      string   `json:"image"`
	Entrypoint string   `json:"entrypoint"`
	Command    []string `json:"command"`
	// Env and Headers are NAME, whose value is in the secrets file, or NAME=VALUE for a reference.
	Env []string `json:"env"`

	Transport   string `json:"transport"`
	Port        int    `json:"port"`
	Path        string `json:"path"`
	KeepRunning bool   `json:"keepRunning"`

	URL     string   `json:"url"`
	Headers []string `json:"headers"`

	// Mounts are in the syntax of docker run -v.
	Mounts  []string `json:"mounts"`
	Network string   `json:"network"`
	User    string   `json:"user"`
	Memory  string   `json:"memory"`
	CPUs    float64  `json:"cpus"`
	PIDs    int      `json:"pids"`
}

// WithDefaults fills in what the definition leaves out, apart from the host and the user.
func (s Server) WithDefaults() Server {
	if s.URL != "" {
		if u, err := url.Parse(s.URL); err == nil && strings.HasSuffix(strings.TrimSuffix(u.Path, "/"), "/sse") {
			s.Transport = cmp.Or(s.Transport, SSE)
		}
		s.Transport = cmp.Or(s.Transport, HTTP)
		return s
	}
	s.Image, s.Transport = cmp.Or(s.Image, DefaultImage), cmp.Or(s.Transport, Stdio)
	s.Memory, s.CPUs, s.PIDs = cmp.Or(s.Memory, DefaultMemory), cmp.Or(s.CPUs, DefaultCPUs), cmp.Or(s.PIDs, DefaultPIDs)
	switch s.Transport {
	case SSE:
		s.Port, s.Path = cmp.Or(s.Port, DefaultPort), cmp.Or(s.Path, "/sse")
	case HTTP:
		s.Port, s.Path = cmp.Or(s.Port, DefaultPort), cmp.Or(s.Path, "/mcp")
	}
	return s
}

// NPM is how packages are installed for hosted servers.
type NPM struct {
	// Registry is a mirror's URL, and CA a company's certificate file.
	Registry string `json:"registry"`
	CA       string `json:"ca"`
}
