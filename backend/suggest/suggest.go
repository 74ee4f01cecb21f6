// Package suggest finds what was probably meant by a name that does not exist.
package suggest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	most = 3
	// longest bounds the quadratic comparison; no real name is longer.
	longest = 256
)

// Nearest returns up to three known names that resemble name, the closest first.
func Nearest(name string, known []string) []string {
	if name == "" || len(name) > longest {
		return nil
	}
	name = strings.ToLower(name)
	distance := map[string]int{}
	var near []string
	for _, candidate := range known {
		lower := strings.ToLower(candidate)
		d := levenshtein.ComputeDistance(name, lower)
		typo := d <= max(2, len(name)/4) && d < len(name)
		part := len(name) > 1 && strings.Contains(lower, name) || len(lower) > 2 && strings.Contains(name, lower)
		if _, seen := distance[candidate]; !seen && (typo || part) {
			distance[candidate] = d
			near = append(near, candidate)
		}
	}
	slices.SortFunc(near, func(a, b string) int {
		return cmp.Or(distance[a]-distance[b], strings.Compare(a, b))
	})
	return near[:min(len(near), most)]
}

// Hint ends an error about an unknown name: with the nearest names, else with the
// first few that exist, else with nothing.
func Hint(name string, known []string) string {
	if near := Nearest(name, known); len(near) > 0 {
		return "; did you mean " + strings.Join(near, " or ") + "?"
	}
	const shown = 12
	switch {
	case len(known) == 0:
		return ""
	case len(known) > shown:
		return "; there are " + strings.Join(known[:shown], ", ") + " and more"
	default:
		return "; there are only: " + strings.Join(known, ", ")
	}
}
