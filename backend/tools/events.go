package tools

import (
	"context"

	"mcpops/backend/events"
	"mcpops/backend/gate"
	"mcpops/backend/output"
	"mcpops/backend/policy"
)

func eventsTool() *Tool {
	type input struct {
		window
		Container string `json:"container" help:"May be a removed one"`
	}
	return define(Tool{
		Name: "docker_events", Toolset: triageToolset, Access: policy.Read, Reach: AnyHosts,
		Description: "Timeline of recent starts, stops, crashes, health changes, pulls and removals.",
	}, func(ctx context.Context, call *gate.Call, host string, in input) (output.Result, error) {
		return events.Timeline(ctx, call, host, in.Container, in.parse)
	})
}
