package tools

import (
	"context"

	"mcpops/backend/containers"
	"mcpops/backend/gate"
	"mcpops/backend/output"
	"mcpops/backend/policy"
)

func stats() *Tool {
	type input struct {
		Container string `json:"container" help:"Omit for all running ones"`
	}
	return define(Tool{
		Name: "docker_stats", Toolset: containersToolset, Access: policy.Read, Reach: AnyHosts,
		Description: "Measure CPU (100% is one core), memory, network and disk use, busiest first.",
	}, func(ctx context.Context, call *gate.Call, host string, in input) (output.Result, error) {
		return containers.Stats(ctx, call, host, in.Container)
	})
}
