package fpm

import (
	"encoding/hex"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// socket is a row of the kernel's tables. It has an address if it is TCP, and a path if it is a unix socket.
type socket struct {
	address     netip.AddrPort
	path, inode string
	load
}

// load is the connections to one listening socket, or a row's share of them.
type load struct {
	listening bool
	// accepted connections each hold a worker; queued ones wait for one.
	accepted, queued int
}

// tcpAddress splits a pool's listen address, unless that is a path.
func tcpAddress(listen string) (host string, port uint16, ok bool) {
	host, number, err := net.SplitHostPort(listen)
	if err != nil {
		number = listen
	}
	n, err := strconv.ParseUint(number, 10, 16)
	return host, uint16(n), err == nil
}

// load counts the connections to a pool's listen address.
func (s survey) load(listen string) (total load) {
	host, port, isTCP := tcpAddress(listen)
	address, _ := netip.ParseAddr(host) // A name or a * stands for any.
	anywhere := !address.IsValid() || address.IsUnspecified()
	for _, row := range s.sockets {
		if isTCP && row.path == "" && row.address.Port() == port && (anywhere || row.address.Addr() == address.Unmap()) || row.path != "" && row.path == listen {
			total = load{total.listening || row.listening, total.accepted + row.accepted, total.queued + row.queued}
		}
	}
	return total
}

// parseTCP reads a row of /proc/net/tcp: slot, local, remote, state, tx:rx, four more, inode.
func parseTCP(row string) (_ socket, ok bool) {
	const listening = "0A"
	f := strings.Fields(row)
	if len(f) < 10 {
		return socket{}, false
	}
	s := socket{address: parseEndpoint(f[1]), inode: f[9]}
	switch {
	case f[3] == listening:
		_, waiting, _ := strings.Cut(f[4], ":")
		n, _ := strconv.ParseUint(waiting, 16, 31)
		s.listening, s.queued = true, int(n)
	case s.inode != "0": // A connection has an inode only while a process holds it.
		s.accepted = 1
	}
	return s, s.address.IsValid()
}

// parseEndpoint reads an address of little-endian words, and a port, both in hex.
func parseEndpoint(text string) netip.AddrPort {
	host, port, _ := strings.Cut(text, ":")
	raw, _ := hex.DecodeString(host)
	for word := range slices.Chunk(raw, 4) {
		slices.Reverse(word)
	}
	address, _ := netip.AddrFromSlice(raw)
	n, _ := strconv.ParseUint(port, 16, 16)
	return netip.AddrPortFrom(address.Unmap(), uint16(n))
}

// parseUnix reads a row of /proc/net/unix: slot, references, protocol, flags, type, state, inode, path.
func parseUnix(row string) (_ socket, ok bool) {
	const accepting, connecting, connected = "00010000", "02", "03"
	f := strings.Fields(row)
	if len(f) < 8 {
		return socket{}, false
	}
	s := socket{path: strings.Join(f[7:], " "), inode: f[6]}
	switch {
	case f[3] == accepting:
		s.listening = true
	case f[5] == connecting:
		s.queued = 1
	case f[5] == connected:
		s.accepted = 1
	}
	return s, true
}
