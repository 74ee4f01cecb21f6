package tools

import (
	"context"

	"mcpops/backend/containers"
	"mcpops/backend/gate"
	"mcpops/backend/output"
	"mcpops/backend/policy"
)

// stopInput is the arguments of stop and restart.
type stopInput struct {
	selection
	TimeoutSeconds *int `json:"timeoutSeconds" range:"0-3600" help:"Wait before killing"`
}

func start() *Tool {
	return onHost(Tool{
		Name: "docker_start", Toolset: containersToolset, Access: policy.Operate, Effect: Adds,
		Description: "Start a stopped container or project.",
	}, func(ctx context.Context, t *gate.Target, in selection) (output.Result, error) {
		return containers.Start(ctx, t, in.selector())
	})
}

func stop() *Tool {
	return onHost(Tool{
		Name: "docker_stop", Toolset: containersToolset, Access: policy.Operate, Effect: Ends,
		Description: "Stop a container or project.",
	}, func(ctx context.Context, t *gate.Target, in stopInput) (output.Result, error) {
		return containers.Stop(ctx, t, in.selector(), in.TimeoutSeconds)
	})
}

func restart() *Tool {
	return onHost(Tool{
		Name: "docker_restart", Toolset: containersToolset, Access: policy.Operate, Effect: Disrupts,
		Description: "Restart a container or project, with the same image and settings.",
	}, func(ctx context.Context, t *gate.Target, in stopInput) (output.Result, error) {
		return containers.Restart(ctx, t, in.selector(), in.TimeoutSeconds)
	})
}
