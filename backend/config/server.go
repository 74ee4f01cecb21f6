package config

// The transports of a hosted server.
const (
	Stdio = "stdio"
	SSE   = "sse"
	HTTP  = "http"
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

// NPM is how packages are installed for hosted servers.
type NPM struct {
	// Registry is a mirror's URL, and CA a company's certificate file.
	Registry string `json:"registry"`
	CA       string `json:"ca"`
}
