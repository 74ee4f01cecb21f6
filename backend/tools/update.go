package tools

import (
	"context"
	"strconv"
	"time"

	"mcpops/backend/deploy"
	"mcpops/backend/gate"
	"mcpops/backend/output"
	"mcpops/backend/policy"
	"mcpops/backend/update"
)

// updateSettle is how long a new container without a health check must stay up.
const updateSettle = 5 * time.Second

func updateTool() *Tool {
	type input struct {
		Container      string `json:"container" required:"true"`
		Image          string `json:"image" help:"Default: its own, pulled again"`
		TimeoutSeconds int    `json:"timeoutSeconds" default:"45" range:"1-1800" help:"Wait for health"`
		DryRun         bool   `json:"dryRun"`
	}
	return onHost(Tool{
		Name: update.Tool, Toolset: deployToolset, Access: policy.Full, Effect: Disrupts,
		Description: "Recreate a container on a new image, keeping its settings and volumes. Rolls back if it fails.",
	}, func(ctx context.Context, t *gate.Target, in input) (output.Result, error) {
		wait := time.Duration(in.TimeoutSeconds) * time.Second
		patience := deploy.Patience{Settle: min(updateSettle, wait), Health: wait}
		return update.Update(ctx, t, update.Options{Container: in.Container, Image: in.Image, Patience: patience, DryRun: in.DryRun})
	})
}

// resumeUpdates has a call deal with the interrupted updates on each host that it opens.
func (r *Runner) resumeUpdates(ctx context.Context, req gate.Request) func(*gate.Target) []string {
	return func(t *gate.Target) []string {
		return update.Resume(ctx, t, func() bool { return r.serves(deployToolset) && !isDryRun(req) })
	}
}

// isDryRun is for a call whose arguments have passed their checks.
func isDryRun(req gate.Request) bool {
	given, _ := parseArguments(req.Arguments)
	text, _ := scalar(given["dryRun"])
	dryRun, _ := strconv.ParseBool(text)
	return dryRun
}
