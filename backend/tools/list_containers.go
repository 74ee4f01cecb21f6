package tools

import (
	"context"

	"mcpops/backend/containers"
	"mcpops/backend/gate"
	"mcpops/backend/output"
	"mcpops/backend/policy"
)

func listContainers() *Tool {
	type input struct {
		Status  string   `json:"status" enum:"running,exited,restarting,paused,created,removing,dead,all"`
		Name    string   `json:"name" help:"Part of the name"`
		Labels  []string `json:"label" help:"KEY or KEY=VALUE"`
		Project string   `json:"project" help:"Compose project"`
	}
	return define(Tool{
		Name: "docker_list_containers", Toolset: containersToolset, Access: policy.Read, Reach: AnyHosts,
		Description: "List containers, stopped ones too, with image, status and ports.",
	}, func(ctx context.Context, call *gate.Call, host string, in input) (output.Result, error) {
		return containers.List(ctx, call, host, containers.ListOptions(in))
	})
}
