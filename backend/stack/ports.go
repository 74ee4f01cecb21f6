package stack

import (
	"cmp"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	"mcpops/backend/engine"
)

const loopback = "127.0.0.1"

type port struct {
	HostIP              string `json:"host_ip"`
	Published, Protocol string
	Target              int
}

func everywhere(address string) bool { return address == "" || net.ParseIP(address).IsUnspecified() }

func (p port) String() string {
	ports := fmt.Sprintf("%s->%d/%s", cmp.Or(p.Published, "any"), p.Target, cmp.Or(p.Protocol, "tcp"))
	if everywhere(p.HostIP) {
		return ports + " on every address"
	}
	return p.HostIP + ":" + ports
}

func (p port) of(service string) string {
	return service + " " + cmp.Or(p.Published, strconv.Itoa(p.Target))
}

type binding struct{ HostIP, HostPort string }

// bindings returns what a container has asked for the port. Its Ports have the numbers that the engine picked instead.
func (p port) bindings(c *engine.Container) []binding {
	return engine.Field[map[string][]binding](c.HostConfig(), "PortBindings")[fmt.Sprintf("%d/%s", p.Target, cmp.Or(p.Protocol, "tcp"))]
}

// openOn reports whether a container has the port on every address.
func (p port) openOn(c *engine.Container) bool {
	return slices.ContainsFunc(p.bindings(c), func(b binding) bool { return everywhere(b.HostIP) && b.HostPort == p.Published })
}

// narrowPorts binds the ports that name no address to loopback, as docker_run does. One that the
// project already has open stays so, or a running deployment would be cut off.
func (j *job) narrowPorts() (notes []string, err error) {
	var narrowed []string
	err = j.model.edit("services", func(services map[string]engine.Object) {
		for _, name := range j.model.names() {
			texts := engine.Field[[]engine.Object](services[name], "ports")
			for i, p := range j.model.Services[name].Ports {
				if p.HostIP == "" && !slices.ContainsFunc(j.existing, p.openOn) {
					texts[i].Set("host_ip", loopback)
					services[name].Set("ports", texts)
					narrowed = append(narrowed, p.of(name))
				}
			}
		}
	})
	if len(narrowed) > 0 {
		notes = append(notes, fmt.Sprintf("On %s only, as the file names no address: %s. To open a port to the network, write it as 0.0.0.0:HOST:CONTAINER.",
			loopback, strings.Join(narrowed, ", ")))
	}
	return notes, err
}

// openPorts names the ports that the network can reach.
func (m *model) openPorts() []string {
	var open []string
	for _, name := range m.names() {
		for _, p := range m.Services[name].Ports {
			if everywhere(p.HostIP) {
				open = append(open, p.of(name))
			}
		}
	}
	if len(open) == 0 {
		return nil
	}
	return []string{"Open on every address: " + strings.Join(open, ", ") + "."}
}
