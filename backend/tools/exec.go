package tools

import (
	"context"

	"mcpops/backend/gate"
	"mcpops/backend/output"
	"mcpops/backend/policy"
	"mcpops/backend/shell"
)

func execTool() *Tool {
	type input struct {
		Container string   `json:"container" required:"true"`
		Command   []string `json:"command" required:"true" help:"Program and arguments"`
		setting
		Stdin string `json:"stdin"`
		patience
	}
	return define(Tool{
		Name: "docker_exec", Toolset: shellToolset, Access: policy.Shell, Effect: Runs,
		Description: "Run one program in a container, with no shell: for pipes use [sh, -c, ...]. It is stopped at timeoutMs.",
	}, func(ctx context.Context, call *gate.Call, host string, in input) (output.Result, error) {
		return asJSON(shell.Run(ctx, call, host, shell.Program{
			Options: in.options(in.Container, ""), Argv: in.Command, Stdin: in.Stdin, Timeout: in.timeout(),
		}))
	})
}
