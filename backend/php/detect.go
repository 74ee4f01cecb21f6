// Package php recognises the containers of PHP projects. It needs no exec.
package php

import (
	"context"
	"strings"

	"mcpops/backend/engine"
)

// IsProject reports whether a container is one of a PHP project.
func IsProject(_ context.Context, _ *engine.Reader, c *engine.Container) bool {
	return strings.Contains(c.Name+" "+c.Image, "php-fpm")
}
