package tools

import (
	"context"

	"mcpops/backend/gate"
	"mcpops/backend/output"
	"mcpops/backend/policy"
	"mcpops/backend/prune"
)

func pruneTool() *Tool {
	type input struct {
		Kind   string `json:"kind" required:"true" enum:"containers,images,networks,build-cache"`
		Scope  string `json:"scope" enum:"untagged,pulled,all" help:"For images; each includes the one before. Default untagged; all adds local builds"`
		Plan   string `json:"plan" help:"Id from the first call"`
		DryRun bool   `json:"dryRun"`
	}
	return onHost(Tool{
		Name: "docker_prune", Toolset: deployToolset, Access: policy.Full, Effect: Ends,
		Description: "List what is unused as a plan; call again with plan to remove exactly that. Never volumes.",
	}, func(ctx context.Context, t *gate.Target, in input) (output.Result, error) {
		return prune.Prune(ctx, t, prune.Options(in))
	})
}
