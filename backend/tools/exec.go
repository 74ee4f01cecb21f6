package tools

import "mcpops/backend/policy"

func execTool() *Tool { return &Tool{Name: "docker_exec", Toolset: shellToolset, Access: policy.Shell} }
