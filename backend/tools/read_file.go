package tools

import (
	"context"

	"mcpops/backend/files"
	"mcpops/backend/gate"
	"mcpops/backend/output"
	"mcpops/backend/policy"
)

func readFile() *Tool {
	type input struct {
		Container string `json:"container" required:"true"`
		Path      string `json:"path" required:"true"`
		Offset    int    `json:"offset" help:"For the next page, as the last one gave it" range:"0-4000000000"`
	}
	return onHost(Tool{
		Name: "docker_read_file", Toolset: shellToolset, Access: policy.Shell,
		Description: "Read a file or list a folder in a container, even a stopped one.",
	}, func(ctx context.Context, t *gate.Target, in input) (output.Result, error) {
		return files.Read(ctx, t, in.Container, in.Path, in.Offset)
	})
}
