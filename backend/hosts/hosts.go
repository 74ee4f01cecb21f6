// Package hosts works out which hosts there are, and the rules in force on each, from
// the Docker contexts and the config file. It dials nothing.
package hosts

import (
	"fmt"
	"slices"
	"strings"

	"mcpops/backend/config"
	"mcpops/backend/engine"
	"mcpops/backend/plain"
	"mcpops/backend/policy"
	"mcpops/backend/suggest"
)

// Host is a named engine and what an assistant may do there.
type Host struct {
	Name     string
	Endpoint engine.Endpoint
	policy.Rules
	// IsContext is false for a host that the config file gives by URL.
	IsContext bool
	// Problem is why the host cannot be dialled at all, such as a missing TLS file.
	Problem error
	// Lapsed is the endpoint that a grant was given for, if the context now points elsewhere.
	Lapsed string
	// HeldBy is another name of the same endpoint whose lower access holds here too.
	HeldBy string

	id string
	// protectedBy gives the entry that each protect pattern comes from.
	protectedBy map[policy.Pattern]string
}

// ProtectedBy returns the host whose settings hold a protect pattern.
func (h *Host) ProtectedBy(p policy.Pattern) string { return h.protectedBy[p] }

// Set is the hosts at one moment. It never changes.
type Set struct {
	// All is in order of name, and includes the hosts that are off.
	All []*Host
	// Default names the host that reads fall back on. It is "" if none is served.
	Default string
	Config  *config.File
	// ReadOnly is set when --read-only caps every host.
	ReadOnly bool
	// Warnings are settings that have no effect, and contexts that cannot be read.
	Warnings []string

	// configFlag is what a command needs to reach the same file.
	configFlag string
}

// Served returns the hosts that the assistant sees.
func (s *Set) Served() []*Host { return s.Allowing(policy.Read) }

// Allowing returns the hosts with at least that access.
func (s *Set) Allowing(need policy.Access) []*Host {
	return slices.DeleteFunc(slices.Clone(s.All), func(h *Host) bool { return h.Access < need })
}

// ShellsAreLocal reports whether the default host is local and the only one that allows shells.
func (s *Set) ShellsAreLocal() bool {
	allowing := s.Allowing(policy.Shell)
	return len(allowing) == 1 && allowing[0].Name == s.Default && allowing[0].Endpoint.Local()
}

// Command returns the command line that changes a host's settings, for a message.
func (s *Set) Command(host string, flags ...string) string {
	words := []string{"docker mcpops host set", plain.ShellWord(host)}
	for _, flag := range flags {
		words = append(words, plain.ShellWord(flag))
	}
	return strings.Join(words, " ") + s.configFlag
}

// Find returns the host of that name among some.
func Find(among []*Host, name string) (*Host, error) {
	if i := slices.IndexFunc(among, func(h *Host) bool { return h.Name == name }); i >= 0 {
		return among[i], nil
	}
	return nil, fmt.Errorf("no host %.100q%s", name, suggest.Hint(name, Names(among)))
}

// Names returns the hosts' names.
func Names(hosts []*Host) []string {
	names := make([]string, len(hosts))
	for i, h := range hosts {
		names[i] = h.Name
	}
	return names
}

// Distinct leaves out second names of an endpoint, so that a call on every host lists nothing twice.
func Distinct(hosts []*Host) []*Host {
	seen := map[engine.Endpoint]bool{}
	return slices.DeleteFunc(slices.Clone(hosts), func(h *Host) bool {
		e := h.Endpoint
		if e.Local() {
			e = engine.Endpoint{URL: h.id}
		}
		defer func() { seen[e] = true }()
		return seen[e]
	})
}
