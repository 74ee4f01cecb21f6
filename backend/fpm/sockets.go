package fpm

import (
	"encoding/hex"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// load is the connections to one listening socket.
type load struct {
	listening bool
	// accepted connections each hold a worker; queued ones wait for one.
	accepted, queued int
}

// load counts the connections to a pool's listen address.
func (s survey) load(listen string) load {
	host, port, err := net.SplitHostPort(listen)
	if err != nil {
		port = listen
	}
	if n, err := strconv.ParseUint(port, 10, 16); err == nil {
		address, _ := netip.ParseAddr(host) // A name or a * stands for any.
		return tcpLoad(s.tcp, address.Unmap(), uint16(n))
	}
	return unixLoad(s.unix, listen)
}

// tcpLoad reads rows of /proc/net/tcp: slot, local, remote, state, tx:rx, four more, inode.
func tcpLoad(rows []string, address netip.Addr, port uint16) (l load) {
	const listening = "0A"
	specific := address.IsValid() && !address.IsUnspecified()
	for _, row := range rows {
		f := strings.Fields(row)
		if len(f) < 10 {
			continue
		}
		if local := parseEndpoint(f[1]); local.Port() != port || specific && local.Addr() != address {
			continue
		}
		switch {
		case f[3] == listening:
			_, waiting, _ := strings.Cut(f[4], ":")
			n, _ := strconv.ParseUint(waiting, 16, 31)
			l.listening, l.queued = true, l.queued+int(n)
		case f[9] != "0": // A connection has an inode only while a process holds it.
			l.accepted++
		}
	}
	return l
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

// unixLoad reads rows of /proc/net/unix: slot, references, protocol, flags, type, state, inode, path.
func unixLoad(rows []string, path string) (l load) {
	const accepting, connecting, connected = "00010000", "02", "03"
	for _, row := range rows {
		row, ok := strings.CutSuffix(row, " "+path)
		f := strings.Fields(row)
		switch {
		case !ok || len(f) != 7:
		case f[3] == accepting:
			l.listening = true
		case f[5] == connecting:
			l.queued++
		case f[5] == connected:
			l.accepted++
		}
	}
	return l
}
