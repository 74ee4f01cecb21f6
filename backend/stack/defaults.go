package stack

import (
	"context"
	"fmt"
	"strings"

	"mcpops/backend/compose"
	"mcpops/backend/engine"
)

// keepsValues refuses to put a variable's default, or nothing, in the place of what a container has.
// That may have come from the user's shell, and the default may be an empty folder for a database.
func (j *job) keepsValues(ctx context.Context, c *engine.Container) error {
	service, t := c.Labels[compose.ServiceLabel], &j.source.template
	for _, d := range j.model.differences(j.model.Services[service], c) {
		for _, f := range t.fallbacks(t.text(service, d.setting)) {
			if !f.explains(d) || d.setting == "user" && d.next == "" && j.imageUser(ctx, c) == d.has {
				continue
			}
			return fmt.Errorf("%s would lose its value of %s, since %s has no value and none is taken from the user's environment; "+
				"they can give it one in the project's .env file, or run docker compose up themselves", c.Name, d.setting, f.variable)
		}
	}
	return nil
}

// imageUser is empty if it cannot be learned.
func (j *job) imageUser(ctx context.Context, c *engine.Container) string {
	record, _ := j.target.Reader.ImageRecord(ctx, c.ImageID)
	return engine.Field[struct{ User string }](record, "Config").User
}

// explains reports whether the default stands where the two values part.
func (f fallback) explains(d difference) bool {
	// What differs is d.next[from:to].
	from, to := 0, len(d.next)
	for from < min(len(d.has), to) && d.has[from] == d.next[from] {
		from++
	}
	for end := len(d.has); to > from && end > from && d.has[end-1] == d.next[to-1]; end-- {
		to--
	}
	switch path := strings.TrimLeft(f.text, ".~"); {
	case f.nested:
		return true
	case f.text == "":
		return from == to
	case d.setting == "volumes" && path != f.text:
		// Compose has put a folder before it.
		return strings.Contains(d.next, strings.TrimRight(path, "/"))
	}
	return strings.Contains(d.next[max(0, from-len(f.text)):min(len(d.next), to+len(f.text))], f.text)
}
