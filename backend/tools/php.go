package tools

import "mcpops/backend/policy"

func listPHP() *Tool { return &Tool{Name: "list_projects_container", Toolset: phpToolset, Access: policy.Read} }
func fpmStatus() *Tool { return &Tool{Name: "php_fpm_status", Toolset: phpToolset, Access: policy.Shell} }
func fpmReload() *Tool { return &Tool{Name: "php_fpm_reload", Toolset: phpToolset, Access: policy.Operate} }
