package tools

import (
	"context"

	"mcpops/backend/containers"
	"mcpops/backend/gate"
	"mcpops/backend/output"
	"mcpops/backend/policy"
)

func remove() *Tool {
	type input struct {
		Container string `json:"container" required:"true"`
		Force     bool   `json:"force" help:"Kill it if running"`
		Volumes   bool   `json:"volumes" help:"Also delete its anonymous volumes"`
	}
	return onHost(Tool{
		Name: "docker_rm", Toolset: containersToolset, Access: policy.Operate, Effect: Ends,
		Description: "Remove a container for good.",
	}, func(ctx context.Context, t *gate.Target, in input) (output.Result, error) {
		return containers.Remove(ctx, t, in.Container, in.Force, in.Volumes)
	})
}
