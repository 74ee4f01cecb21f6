package policy

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
)

const (
	// ProtectLabel protects the container that carries it.
	ProtectLabel = "mcpops.protect"
	// HostedLabel marks the container of a hosted MCP server, with the server's name.
	HostedLabel = "mcpops.server"
)

// Rules are the limits in force on one host.
type Rules struct {
	Access  Access
	Protect []Pattern
	ShellIn []Pattern
	// AllowBinds are the folders on the host that a new container may mount.
	AllowBinds []Folder
	Confirm    bool
}

// Pattern matches container names, with *, ? and [a-z] as in a shell.
type Pattern string

// ParsePattern refuses a pattern that could never match, since it would protect nothing in silence.
func ParsePattern(s string) (Pattern, error) {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-*?[]^"
	_, err := path.Match(s, "")
	anchored := strings.HasPrefix(s, "^") || strings.HasPrefix(s, ".")
	if err != nil || s == "" || anchored || strings.Trim(s, allowed) != "" {
		return "", fmt.Errorf("%q can match no container: give one name, in which *, ? and [a-z] are wildcards", s)
	}
	return Pattern(s), nil
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (p *Pattern) UnmarshalText(text []byte) (err error) {
	*p, err = ParsePattern(string(text))
	return err
}

// Match returns the first pattern that matches a container's name.
func Match(patterns []Pattern, name string) (Pattern, bool) {
	i := slices.IndexFunc(patterns, func(p Pattern) bool {
		ok, _ := path.Match(string(p), name) // ParsePattern has checked it.
		return ok
	})
	if i < 0 {
		return "", false
	}
	return patterns[i], true
}

// ProtectedByLabel reports whether the labels ask for protection. Any value but a
// plain false does: whoever wrote "yes" meant it.
func ProtectedByLabel(labels map[string]string) bool {
	value, ok := labels[ProtectLabel]
	on, err := strconv.ParseBool(value)
	return ok && (on || err != nil)
}

// RefusalError is a call that policy does not allow, as opposed to one that failed.
type RefusalError struct{ reason string }

// Refuse returns a [RefusalError]. The reason names the rule and what would lift it.
func Refuse(format string, args ...any) error {
	return &RefusalError{fmt.Sprintf(format, args...)}
}

func (e *RefusalError) Error() string { return "refused: " + e.reason }

// ErrDeclined is the person's no to a confirmation.
var ErrDeclined error = &RefusalError{"the user declined, and nothing was changed"}
