package tools

import "mcpops/backend/policy"

func createSession(*services) *Tool { return &Tool{Name: "create_terminal_session", Toolset: shellToolset, Access: policy.Shell} }
func sessionExec(*services) *Tool { return &Tool{Name: "session_exec", Toolset: shellToolset, Access: policy.Shell} }
func sessionContinue(*services) *Tool { return &Tool{Name: "session_continue", Toolset: shellToolset, Access: policy.Shell} }
func listSessions(*services) *Tool { return &Tool{Name: "list_sessions", Toolset: shellToolset, Access: policy.Shell} }
func closeSession(*services) *Tool { return &Tool{Name: "close_session", Toolset: shellToolset, Access: policy.Shell} }
