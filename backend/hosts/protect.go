package hosts

import (
	"slices"
	"strings"

	"mcpops/backend/compose"
	"mcpops/backend/engine"
	"mcpops/backend/policy"
)

// Protects reports whether a protect pattern covers a container. A pattern that missed would
// do so in silence, so it is tried on all that a user may call a container: its name, its
// Compose service and project, and its id.
func Protects(pattern policy.Pattern, id, name string, labels map[string]string) bool {
	// Whoever writes db.* most likely thinks in regular expressions.
	patterns := []policy.Pattern{pattern, policy.Pattern(strings.ReplaceAll(string(pattern), ".*", "*"))}
	return string(pattern) == id || string(pattern) == engine.ShortID(id) ||
		slices.ContainsFunc([]string{name, labels[compose.ServiceLabel], labels[compose.ProjectLabel]}, func(called string) bool {
			_, ok := policy.Match(patterns, called)
			return ok && called != ""
		})
}
