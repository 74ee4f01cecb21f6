package config

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/distribution/reference"
	"github.com/docker/go-units"
)

// MaxServerName leaves half of the 64 characters that assistants allow in a tool's name to the tool.
const MaxServerName = 30

const (
	minMemoryBytes = 6 << 20 // the Engine's own minimum
	lowerAndDigits = "abcdefghijklmnopqrstuvwxyz0123456789"
)

// CheckServerName refuses a name that could not start a tool's name, or be told from the rest of it.
func CheckServerName(name string) error {
	if name == "" || len(name) > MaxServerName || strings.Trim(name, lowerAndDigits+"-_") != "" ||
		name[0] < 'a' || strings.Trim(name, "-_") != name || strings.Contains(name, "__") {
		return fmt.Errorf("%.40q cannot name a server: use up to %d of a-z, 0-9, - and _, with a letter first, no - or _ last, and no __", name, MaxServerName)
	}
	return nil
}

func (f *File) validateServers() error {
	for _, name := range slices.Sorted(maps.Keys(f.Servers)) {
		if err := CheckServerName(name); err != nil {
			return f.ErrorAt(err, "servers", name)
		}
		if key, err := f.Servers[name].Check(); err != nil {
			return f.ErrorAt(err, "servers", name, key)
		}
	}
	if _, err := f.Resolve(f.NPM.CA); err != nil {
		return f.ErrorAt(err, "npm", "ca")
	}
	if err := checkWebURL("registry", f.NPM.Registry); f.NPM.Registry != "" && err != nil {
		return f.ErrorAt(err, "npm", "registry")
	}
	return nil
}

// Check returns the key that is wrong, with the cause. It quotes nothing that may be a secret.
func (s Server) Check() (key string, err error) {
	switch {
	case !slices.Contains([]string{"", Stdio, SSE, HTTP}, s.Transport):
		return "transport", fmt.Errorf("transport must be stdio, sse or http, not %.40q", s.Transport)
	case slices.Contains(s.Tools, ""):
		return "tools", errors.New("a tool's name cannot be empty")
	case s.URL != "":
		return s.checkExternal()
	case len(s.Headers) > 0:
		return "headers", errors.New("headers need a url; a container takes its secrets from env")
	case s.Image == "" && s.Entrypoint == "" && len(s.Command) == 0:
		return "command", errors.New("a server needs a command or npm package, an image, or a url")
	case len(s.Command) > 0 && s.Command[0] == "":
		return "command", errors.New("the command starts with an empty word")
	}
	if _, err := reference.ParseAnyReference(s.Image); s.Image != "" && err != nil {
		return "image", errors.New("image must be a lower-case name with an optional tag, as in node:22-slim")
	}
	if err := checkNames(s.Env, false); err != nil {
		return "env", err
	}
	for _, mount := range s.Mounts {
		if _, _, _, err := SplitMount(mount); err != nil {
			return "mounts", err
		}
	}
	if key, err := s.checkListener(); err != nil {
		return key, err
	}
	return s.checkLimits()
}

func (s Server) checkExternal() (string, error) {
	if key := firstGiven(map[string]bool{
		"host": s.Host != "", "image": s.Image != "", "entrypoint": s.Entrypoint != "", "command": len(s.Command) > 0,
		"env": len(s.Env) > 0, "port": s.Port != 0, "path": s.Path != "", "keepRunning": s.KeepRunning,
		"mounts": len(s.Mounts) > 0, "network": s.Network != "", "user": s.User != "",
		"memory": s.Memory != "", "cpus": s.CPUs != 0, "pids": s.PIDs != 0,
	}); key != "" {
		return key, fmt.Errorf("a server with a url has no container, so it takes no %s", key)
	}
	if s.Transport == Stdio {
		return "transport", errors.New("the transport of a url is http or sse")
	}
	if err := checkNames(s.Headers, true); err != nil {
		return "headers", err
	}
	return "url", checkWebURL("url", s.URL)
}

func (s Server) checkListener() (string, error) {
	if s.Transport == "" || s.Transport == Stdio {
		if key := firstGiven(map[string]bool{"port": s.Port != 0, "path": s.Path != "", "keepRunning": s.KeepRunning}); key != "" {
			return key, fmt.Errorf("%s needs the transport sse or http: a stdio server has no port, and lasts as long as its connection", key)
		}
	}
	if s.Port < 0 || s.Port > 65535 {
		return "port", errors.New("port must be from 1 to 65535")
	}
	if _, err := url.ParseRequestURI(s.Path); s.Path != "" && (err != nil || s.Path[0] != '/' || strings.Contains(s.Path, " ")) {
		return "path", errors.New("path must start with / and have no spaces, as in /mcp")
	}
	return "", nil
}

func (s Server) checkLimits() (string, error) {
	if size, err := units.RAMInBytes(s.Memory); s.Memory != "" && (err != nil || size < minMemoryBytes) {
		return "memory", errors.New("memory must be a size of at least 6m, as in 512m or 2g")
	}
	if s.CPUs != 0 && !(s.CPUs >= 0.01 && s.CPUs <= 1024) {
		return "cpus", errors.New("cpus must be from 0.01 to 1024")
	}
	if s.PIDs < 0 {
		return "pids", errors.New("pids must be above 0")
	}
	return "", nil
}

func firstGiven(given map[string]bool) string {
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if given[key] {
			return key
		}
	}
	return ""
}

func checkWebURL(key, raw string) error {
	u, err := url.Parse(raw)
	switch {
	case err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https":
		return fmt.Errorf("%s must look like https://HOST/PATH", key)
	case u.User != nil && key == "url":
		return errors.New("url must not hold a user, password or token: send it in a header, such as Authorization")
	case u.User != nil:
		return fmt.Errorf("%s must not hold a user, password or token", key)
	}
	return nil
}

// checkNames takes items of the form NAME or NAME=VALUE.
func checkNames(items []string, headers bool) error {
	seen := map[string]bool{}
	for _, item := range items {
		name, _, _ := strings.Cut(item, "=")
		if headers {
			name = strings.ToLower(name)
		}
		switch {
		case headers && (name == "" || strings.Trim(name, lowerAndDigits+"-_.") != ""):
			return errors.New("a header's name has only letters, digits, -, _ and dots")
		case name == "" || strings.ContainsFunc(name, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }):
			return errors.New("a variable's name is not empty and has no spaces, as in NAME=VALUE")
		case seen[name]:
			return fmt.Errorf("%s is given twice", name)
		}
		seen[name] = true
	}
	return nil
}

// SplitMount takes SOURCE:TARGET[:OPTIONS] apart. The source is a volume, or an absolute path on the host.
func SplitMount(mount string) (source, target, options string, err error) {
	source, rest, _ := strings.Cut(mount, ":")
	drive := len(source) == 1 && strings.IndexAny(rest, `\/`) == 0 && strings.Contains(rest, ":/")
	if drive {
		path, after, _ := strings.Cut(rest, ":")
		source, rest = source+":"+path, after
	}
	target, options, _ = strings.Cut(rest, ":")
	isVolume := len(source) > 1 && source[0] != '.' && strings.Trim(strings.ToLower(source), lowerAndDigits+"-_.") == ""
	if !drive && !isVolume && !strings.HasPrefix(source, "/") || !strings.HasPrefix(target, "/") || target == "/" {
		return "", "", "", fmt.Errorf("mount %.200q must be a volume or an absolute path, a colon and a folder in the container, as in /srv/docs:/docs:ro", mount)
	}
	known := []string{"ro", "rw", "z", "Z", "nocopy", "cached", "delegated", "consistent"}
	for option := range strings.SplitSeq(options, ",") {
		if options != "" && !slices.Contains(known, option) {
			return "", "", "", fmt.Errorf("mount %.200q has an unknown option: use %s", mount, strings.Join(known, ", "))
		}
	}
	return source, target, options, nil
}
