package containers

import (
	"cmp"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"

	"mcpops/backend/engine"
)

var briefUnits = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(
		"Less than a second", "<1s", "About a minute", "1m", "About an hour", "1h",
		" seconds", "s", " second", "s", " minutes", "m", " hours", "h", " days", "d",
		" weeks", "w", " months", "mo", " years", "y", " (Paused)", "",
	)
})

// Status returns a container's state with the engine's detail, in few tokens:
// "running 2h (healthy)", "exited (137) 5m ago".
func Status(c engine.Summary) string {
	first, detail, _ := strings.Cut(c.Status, " ")
	if detail == "" || first == "Removal" {
		return c.State
	}
	return c.State + " " + briefUnits().Replace(detail)
}

// Image shortens the hashes in an image's name.
func Image(name string) string {
	if named, digest, ok := strings.Cut(name, "@"); ok {
		return named + "@" + engine.ShortID(digest)
	}
	if strings.HasPrefix(name, "sha256:") {
		return engine.ShortID(name)
	}
	return name
}

// Ports returns ports in the manner of `docker ps`, but with one entry for a port that
// is published on every IPv4 and IPv6 address, and "/tcp" left out.
func Ports(ports []engine.Port) []string {
	ports = slices.Clone(ports)
	for i, p := range ports {
		if p.Address == "0.0.0.0" || p.Address == "::" {
			ports[i].Address = ""
		}
	}
	slices.SortFunc(ports, func(a, b engine.Port) int {
		return cmp.Or(strings.Compare(a.Protocol, b.Protocol), strings.Compare(a.Address, b.Address), a.Private-b.Private, a.Public-b.Public)
	})
	ports = slices.Compact(ports)
	var texts []string
	for len(ports) > 0 {
		first, n := ports[0], 1
		for n < len(ports) && ports[n] == shifted(first, n) {
			n++
		}
		text := span(first.Private, n)
		if first.Public != 0 {
			text = strings.TrimPrefix(net.JoinHostPort(first.Address, span(first.Public, n)), ":") + "->" + text
		}
		if first.Protocol != "tcp" {
			text += "/" + first.Protocol
		}
		texts, ports = append(texts, text), ports[n:]
	}
	return texts
}

func shifted(p engine.Port, by int) engine.Port {
	p.Private += by
	if p.Public > 0 {
		p.Public += by
	}
	return p
}

func span(first, n int) string {
	if first == engine.AnyPort {
		return "any"
	}
	if n == 1 {
		return strconv.Itoa(first)
	}
	return fmt.Sprintf("%d-%d", first, first+n-1)
}

// State says in a few words how a container stands.
func State(s engine.State) string {
	switch {
	case s.Status == "exited", s.Status == "restarting":
		return fmt.Sprintf("%s (%d)", s.Status, s.ExitCode)
	case s.Status == "running" && s.Health != nil:
		return "running (health: " + s.Health.Status + ")"
	default:
		return s.Status
	}
}
