package engine

import (
	"slices"

	"mcpops/backend/redact"
)

// Secrets returns the secret values in a container's variables, commands and labels.
func (c *Container) Secrets() []string {
	return redact.Secrets(c.Env, slices.Concat(c.Command, c.HealthCommand), c.Labels)
}
