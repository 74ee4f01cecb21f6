package config

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"
)

const (
	minOutputBytes    = 1 << 10
	maxOutputBytes    = 4 << 20
	maxTimeoutSeconds = 600
)

func (f *File) validate() error {
	if f.MaxOutputBytes < minOutputBytes || f.MaxOutputBytes > maxOutputBytes {
		return f.ErrorAt(fmt.Errorf("maxOutputBytes must be from %d to %d", minOutputBytes, maxOutputBytes), "maxOutputBytes")
	}
	for _, name := range slices.Sorted(maps.Keys(f.Hosts)) {
		if name == "" || strings.ContainsAny(name, "*,") || strings.ContainsFunc(name, unicode.IsControl) {
			return f.ErrorAt(fmt.Errorf("%q cannot name a host: a name is not empty, and has no * or comma", name), "hosts", name)
		}
		if key, err := f.validateHost(f.Hosts[name]); err != nil {
			return f.ErrorAt(err, "hosts", name, key)
		}
	}
	return f.validateServers()
}

// validateHost returns the key that is wrong, with the cause.
func (f *File) validateHost(h Host) (string, error) {
	if h.TimeoutSeconds < 0 || h.TimeoutSeconds > maxTimeoutSeconds {
		return "timeoutSeconds", fmt.Errorf("timeoutSeconds must be from 1 to %d", maxTimeoutSeconds)
	}
	if (h.Cert == "") != (h.Key == "") {
		return "cert", errors.New("cert and key go together: give both")
	}
	scheme, _, _ := strings.Cut(h.URL, "://")
	for _, file := range [][2]string{{"identityFile", h.IdentityFile}, {"ca", h.CA}, {"cert", h.Cert}, {"key", h.Key}} {
		key, path := file[0], file[1]
		if _, err := f.Resolve(path); err != nil {
			return key, err
		}
		if path != "" && key != "identityFile" && scheme != "tcp" && scheme != "https" {
			return key, fmt.Errorf("%s needs a tcp:// or https:// url beside it; a context keeps its own TLS files", key)
		}
	}
	if h.URL == "" {
		return "", nil
	}
	return "url", validateURL(h.URL)
}

// validateURL never quotes the URL, which may hold a password.
func validateURL(raw string) error {
	scheme, rest, _ := strings.Cut(raw, "://")
	switch scheme {
	case "unix", "npipe":
		if !strings.HasPrefix(rest, "/") {
			return fmt.Errorf("a %s url needs an absolute path, as in unix:///var/run/docker.sock", scheme)
		}
		return nil
	case "tcp", "http", "https", "ssh":
	default:
		return errors.New("url must start with unix://, npipe://, tcp://, http://, https:// or ssh://")
	}
	u, err := url.Parse(raw)
	if err != nil || u.Hostname() == "" || u.RawQuery != "" || u.Fragment != "" {
		return fmt.Errorf("url must look like %s://HOST:PORT, with no password", scheme)
	}
	if _, has := u.User.Password(); has || u.User != nil && scheme != "ssh" {
		return errors.New("url must not hold a password or token: use an SSH key or TLS certificates")
	}
	return nil
}
