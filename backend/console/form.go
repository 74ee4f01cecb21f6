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
	texts := slices.Concat(c.Command, c.Env, c.Headers)
	for field, was := range map[**string]string{&c.URL: shown.URL, &c.Path: shown.Path} {
		if *field != nil && **field == was && strings.Contains(was, redact.Mask) {
			*field = nil
		} else if *field != nil {
			texts = append(texts, **field)
		}
	}
	if strings.Contains(strings.Join(texts, " "), redact.Mask) {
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
