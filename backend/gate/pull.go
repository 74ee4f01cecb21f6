package gate

import (
	"mcpops/backend/engine"
	"mcpops/backend/images"
)

// Puller pulls to an engine that [Target.Permit] gave, with the user's logins, and reports progress to the client.
func (t *Target) Puller(e *engine.Engine) images.Puller {
	return images.Puller{Engine: e, Login: t.gate.source.Login, Progress: func(line string) { t.Progress("%s", line) }}
}
