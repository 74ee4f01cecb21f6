package update

import (
	"maps"
	"net"
	"slices"
	"strings"

	"mcpops/backend/engine"
)

// firstNetwork is the one that the container is created in.
func (b blueprint) firstNetwork() string {
	if mode := engine.Field[string](b.host, "NetworkMode"); mode != "default" && mode != "" {
		return mode
	}
	return "bridge"
}

// dropGenerated removes the names and addresses that the engine chose for the old container.
func (b blueprint) dropGenerated(c *engine.Container) {
	short := engine.ShortID(c.ID)
	borrowed := strings.HasPrefix(b.firstNetwork(), "container:")
	if engine.Field[string](b.config, "Hostname") == short || borrowed || c.Isolation.Namespaces["uts"] != "" {
		delete(b.config, "Hostname")
	}
	if borrowed {
		clear(b.networks)
		return
	}
	named := b.networks[b.firstNetwork()] != nil
	if !named {
		b.host.Set("NetworkMode", b.replacementMode())
	}
	for name, endpoint := range b.networks {
		// The engine reports a chosen MAC address in Config for the first network, if that is given by name.
		// Elsewhere it cannot be told from a random one, which does no harm to keep. One that is
		// derived from the IP address would clash with whichever container gets that address next.
		if named && name == b.firstNetwork() || derivedMAC(endpoint) {
			delete(endpoint, "MacAddress")
		}
		aliases := engine.Field[[]string](endpoint, "Aliases")
		endpoint.Set("Aliases", slices.DeleteFunc(aliases, func(alias string) bool { return alias == short }))
		for _, key := range []string{"NetworkID", "EndpointID", "Gateway", "IPAddress", "IPPrefixLen", "IPv6Gateway", "GlobalIPv6Address", "GlobalIPv6PrefixLen", "DNSNames"} {
			delete(endpoint, key)
		}
	}
}

// replacementMode is for a container that gave its first network by id, or has since left it.
func (b blueprint) replacementMode() string {
	names := slices.Sorted(maps.Keys(b.networks))
	for _, name := range names {
		if strings.HasPrefix(engine.Field[string](b.networks[name], "NetworkID"), b.firstNetwork()) {
			return name
		}
	}
	return append(names, "none")[0]
}

func derivedMAC(endpoint engine.Object) bool {
	ip := net.ParseIP(engine.Field[string](endpoint, "IPAddress")).To4()
	return engine.Field[string](endpoint, "MacAddress") == append(net.HardwareAddr{0x02, 0x42}, ip...).String()
}
