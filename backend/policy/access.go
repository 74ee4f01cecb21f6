// Package policy holds the rules that a user sets for a host. It does no I/O.
package policy

import (
	"fmt"
	"slices"

	"mcpops/backend/suggest"
)

// Access is how much an assistant may do on a host. Each level includes those below it.
type Access int

// The levels, lowest first.
const (
	Off Access = iota
	Read
	Operate
	Shell
	Full
)

// Levels returns the names of the levels, lowest first.
func Levels() []string {
	return []string{"off", "read", "operate", "shell", "full"}
}

// ParseAccess returns the level of that name.
func ParseAccess(name string) (Access, error) {
	i := slices.Index(Levels(), name)
	if i < 0 {
		return Off, fmt.Errorf("unknown access level %q%s", name, suggest.Hint(name, Levels()))
	}
	return Access(i), nil
}

func (a Access) String() string { return Levels()[a] }

// Adds says what the level allows beyond the one below it.
func (a Access) Adds() string {
	return [...]string{
		Off:     "nothing: the assistant never sees the host",
		Read:    "list, logs, inspect, stats, events, diagnose, wait",
		Operate: "start, stop, restart, remove, PHP-FPM reload",
		Shell:   "shells, exec and files, in PHP project containers and those that match shellIn",
		Full:    "the same in any container; run, pull, update, compose, prune",
	}[a]
}

// MarshalText implements [encoding.TextMarshaler].
func (a Access) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (a *Access) UnmarshalText(text []byte) (err error) {
	*a, err = ParseAccess(string(text))
	return err
}
