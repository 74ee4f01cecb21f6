package console

import (
	"errors"
	"slices"
	"strings"

	"mcpops/backend/redact"
	"mcpops/backend/servers"
)

// Retyped drops from a change what a form only sends back as it was shown, so that saving
// never puts a mask, or nothing, in the place of a secret.
func Retyped(shown servers.View, c servers.Change) (servers.Change, error) {
	if slices.Equal(c.Command, shown.Command) {
		c.Command = nil
	}
	c.Env, c.Headers = retyped(shown.Env, c.Env), retyped(shown.Headers, c.Headers)
	c.URL, c.Path = unlessMasked(shown.URL, c.URL), unlessMasked(shown.Path, c.Path)
	texts := slices.Concat(c.Command, c.Env, c.Headers)
	for _, text := range []*string{c.URL, c.Path} {
		if text != nil {
			texts = append(texts, *text)
		}
	}
	if slices.ContainsFunc(texts, isMasked) {
		return c, errors.New("a changed value still holds " + redact.Mask + "; type the hidden part again, or leave the value as it was")
	}
	return c, nil
}

func retyped(shown []servers.Value, pairs []string) []string {
	return slices.DeleteFunc(slices.Clone(pairs), func(pair string) bool {
		name, value, _ := strings.Cut(pair, "=")
		return slices.ContainsFunc(shown, func(v servers.Value) bool { return v.Name == name && v.Value == value })
	})
}

// unlessMasked returns nil for a value that was shown masked, and has come back the same.
func unlessMasked(shown string, sent *string) *string {
	if sent != nil && *sent == shown && isMasked(shown) {
		return nil
	}
	return sent
}

func isMasked(text string) bool { return strings.Contains(text, redact.Mask) }
