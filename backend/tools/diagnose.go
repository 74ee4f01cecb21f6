package tools

import (
	"context"

	"mcpops/backend/gate"
	"mcpops/backend/output"
	"mcpops/backend/policy"
	"mcpops/backend/triage"
)

func diagnose() *Tool {
	return define(Tool{
		Name: "docker_diagnose", Toolset: triageToolset, Access: policy.Read, Reach: AnyHosts,
		Description: "Start here when something is wrong: finds what is broken and why, with evidence. Omit container and project for the whole host.",
	}, func(ctx context.Context, call *gate.Call, host string, in selection) (output.Result, error) {
		return triage.Diagnose(ctx, call, host, in.selector())
	})
}
