package tools

import (
	"context"

	"mcpops/backend/gate"
	"mcpops/backend/output"
	"mcpops/backend/policy"
	"mcpops/backend/stack"
)

func composeTool() *Tool {
	type input struct {
		Action   string   `json:"action" required:"true" enum:"up,down,pull,build,config"`
		Project  string   `json:"project"`
		File     string   `json:"file" help:"Compose file or folder on the user's machine: /PATH or ~/PATH"`
		Services []string `json:"services"`
		DryRun   bool     `json:"dryRun"`
	}
	return onHost(Tool{
		Name: "docker_compose", Toolset: deployToolset, Access: policy.Full, Effect: Disrupts,
		Description: "Run Compose on a project or file. down keeps volumes.",
	}, func(ctx context.Context, t *gate.Target, in input) (output.Result, error) {
		return stack.Do(ctx, t, stack.Request(in))
	})
}
