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

const tcpListening, unixAccepting = "0A", "00010000"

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
func (s survey) load(listen string) load {
	if host, port, ok := tcpAddress(listen); ok {
		address, _ := netip.ParseAddr(host) // A name or a * stands for any.
		return tcpLoad(s.tcp, address.Unmap(), port)
	}
	return unixLoad(s.unix, listen)
}

// tcpLoad reads rows of /proc/net/tcp: slot, local, remote, state, tx:rx, four more, inode.
func tcpLoad(rows []string, address netip.Addr, port uint16) (l load) {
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
		case f[3] == tcpListening:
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
	const connecting, connected = "02", "03"
	for _, row := range rows {
		row, ok := strings.CutSuffix(row, " "+path)
		f := strings.Fields(row)
		switch {
		case !ok || len(f) != 7:
		case f[3] == unixAccepting:
			l.listening = true
		case f[5] == connecting:
			l.queued++
		case f[5] == connected:
			l.accepted++
		}
	}
	return l
}
