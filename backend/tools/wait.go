package tools

import (
	"context"
	"time"

	"mcpops/backend/gate"
	"mcpops/backend/output"
	"mcpops/backend/policy"
	"mcpops/backend/wait"
)

func waitTool() *Tool {
	type input struct {
		Container string `json:"container" required:"true"`
		Until     string `json:"until" required:"true" enum:"running,healthy,exited,log"`
		Pattern   string `json:"pattern" help:"Regexp for until=log; earlier lines of this run count"`
		// Many clients give up on a call after 60 seconds.
		TimeoutSeconds int `json:"timeoutSeconds" default:"45" range:"1-600"`
	}
	return onHost(Tool{
		Name: "docker_wait", Toolset: triageToolset, Access: policy.Read,
		Description: "Wait until a container runs, is healthy, exits or logs a line. Returns at once, with the reason, if it dies instead.",
	}, func(ctx context.Context, t *gate.Target, in input) (output.Result, error) {
		return wait.For(ctx, t, wait.Request{Container: in.Container, Until: in.Until, Pattern: in.Pattern, Timeout: time.Duration(in.TimeoutSeconds) * time.Second})
	})
}
