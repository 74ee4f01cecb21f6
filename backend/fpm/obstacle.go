package fpm

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// obstacle returns why a master would not survive a reload, or "". FPM's own test finds only the first of these reasons.
func (s site) obstacle(ctx context.Context, m master) (string, error) {
	c, err := s.config(ctx, m)
	switch pool, asRoot := c.rootPool(m, s.Command); {
	case err != nil:
		return "", err
	case c.problem != "":
		return c.problem, nil
	case asRoot:
		return "pool " + pool + " would run as root, at which a master started without -R exits; give it another user", nil
	case c.unwritable != "":
		return "the master cannot write its pid file " + c.unwritable + ", and would exit", nil
	}
	now, err := s.survey(ctx, m.user(), "sockets")
	if err != nil {
		return "", err
	}
	if i := slices.IndexFunc(now.masters, func(other master) bool { return other.pid == m.pid }); i >= 0 {
		m = now.masters[i]
	}
	for i, pool := range c.pools {
		for _, other := range c.pools[:i] {
			if overlap(pool.listen, other.listen) {
				return fmt.Sprintf("pools %s and %s would share a port (%s and %s), and the master would exit", other.name, pool.name, other.listen, pool.listen), nil
			}
		}
		if m.holds(now, pool.listen) {
			continue
		}
		said, err := s.run(ctx, m.user(), masterScript+listenScript, strconv.Itoa(m.pid), pool.listen, m.uid, m.gid)
		if err != nil {
			return "", err
		}
		if said, _, _ = strings.Cut(said, "\n"); said != "" {
			if _, message, ok := strings.Cut(said, "ERROR: "); ok {
				said = message
			}
			if slices.ContainsFunc(m.listeners(now), func(held string) bool { return samePort(held, pool.listen) }) {
				said += "; a reload keeps the port's old address open, so this change takes docker_restart"
			}
			return fmt.Sprintf("pool %s cannot listen on %s, and the master would exit: %s", pool.name, pool.listen, s.brief(said, 500)), nil
		}
	}
	return "", nil
}

// overlap reports whether two listen addresses are one port, which one of them takes on every address.
func overlap(a, b string) bool {
	hostA, _, _ := tcpAddress(a)
	hostB, _, _ := tcpAddress(b)
	everywhere := func(host, other string) bool {
		return host == "" || host == "0.0.0.0" && !strings.Contains(other, ":")
	}
	return samePort(a, b) && (everywhere(hostA, hostB) || everywhere(hostB, hostA))
}

func samePort(a, b string) bool {
	_, portA, isTCP := tcpAddress(a)
	_, portB, _ := tcpAddress(b)
	return isTCP && portA == portB
}

// holds reports whether a reload would hand the master's own socket on to a pool. That takes
// the very same address: any other is bound while the old one is still open.
func (m master) holds(now survey, listen string) bool {
	host, port, isTCP := tcpAddress(listen)
	return slices.ContainsFunc(m.listeners(now), func(held string) bool {
		local, err := netip.ParseAddrPort(held)
		if !isTCP || err != nil {
			return held == listen
		}
		if address, err := netip.ParseAddr(host); err == nil {
			return local == netip.AddrPortFrom(address.Unmap(), port)
		}
		// A name is taken to mean the one address that it meant before. To FPM, * is a name too.
		return local.Port() == port && local.Addr().IsUnspecified() == (host == "")
	})
}

// listeners returns the addresses that a master listens on, or everyone's if its files cannot be seen.
func (m master) listeners(now survey) (addresses []string) {
	for _, row := range now.sockets {
		if row.listening && (m.sockets == "" || strings.Contains(m.sockets, "["+row.inode+"]")) {
			addresses = append(addresses, cmp.Or(row.path, row.address.String()))
		}
	}
	return addresses
}
