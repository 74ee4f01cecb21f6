package tools

import (
	"context"

	"mcpops/backend/gate"
	"mcpops/backend/output"
	"mcpops/backend/policy"
	"mcpops/backend/resources"
)

func listResources() *Tool {
	type input struct {
		Kind string `json:"kind" required:"true" enum:"images,volumes,networks,projects,disk"`
		Name string `json:"name" help:"Part of a name"`
	}
	return define(Tool{
		Name: "docker_list_resources", Toolset: triageToolset, Access: policy.Read, Reach: AnyHosts,
		Description: "List images, volumes, networks or Compose projects with what uses them; disk gives totals and reclaimable space.",
	}, func(ctx context.Context, call *gate.Call, host string, in input) (output.Result, error) {
		return resources.List(ctx, call, host, in.Kind, in.Name)
	})
}
