package tools

import (
	"context"

	"mcpops/backend/deploy"
	"mcpops/backend/gate"
	"mcpops/backend/output"
	"mcpops/backend/policy"
)

func runTool() *Tool {
	type input struct {
		Image   string   `json:"image" required:"true"`
		Name    string   `json:"name"`
		Command []string `json:"command"`
		Env     []string `json:"env" help:"KEY=VALUE"`
		Ports   []string `json:"ports" help:"As -p; on 127.0.0.1 unless an address is given"`
		Volumes []string `json:"volumes" help:"As -v"`
		Network string   `json:"network"`
		Restart string   `json:"restart" help:"Restart policy, as --restart"`
		Options []string `json:"options" help:"Other docker run flags, e.g. --memory=1g"`
		DryRun  bool     `json:"dryRun"`
	}
	return onHost(Tool{
		Name: "docker_run", Toolset: deployToolset, Access: policy.Full, Effect: Runs,
		Description: "Start a new container, pulling if needed, and report if it is up, healthy or exited.",
	}, func(ctx context.Context, t *gate.Target, in input) (output.Result, error) {
		return deploy.Run(ctx, t, deploy.Request{
			Image: in.Image, Name: in.Name, Command: in.Command, Env: in.Env, Ports: in.Ports, Volumes: in.Volumes,
			Network: in.Network, Restart: in.Restart, Options: in.Options, DryRun: in.DryRun,
		})
	})
}

func pullTool() *Tool {
	type input struct {
		Image  string `json:"image" required:"true"`
		DryRun bool   `json:"dryRun"`
	}
	return onHost(Tool{
		Name: "docker_pull", Toolset: deployToolset, Access: policy.Full, Effect: Adds,
		Description: "Pull an image, and say whether it changed.",
	}, func(ctx context.Context, t *gate.Target, in input) (output.Result, error) {
		return deploy.Pull(ctx, t, in.Image, in.DryRun)
	})
}
