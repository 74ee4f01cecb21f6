package tools

import (
	"context"

	"mcpops/backend/containers"
	"mcpops/backend/gate"
	"mcpops/backend/output"
	"mcpops/backend/policy"
)

func inspect() *Tool {
	type input struct {
		Container string `json:"container" required:"true"`
		Full      bool   `json:"full" help:"Docker's whole record; large"`
	}
	return onHost(Tool{
		Name: "docker_inspect", Toolset: containersToolset, Access: policy.Read,
		Description: "Show a container's state (exit code, OOM, health) and settings (limits, ports, mounts, env).",
	}, func(ctx context.Context, t *gate.Target, in input) (output.Result, error) {
		return containers.Inspect(ctx, t, in.Container, in.Full)
	})
}
