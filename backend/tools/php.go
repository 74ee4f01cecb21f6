package tools

import (
	"context"

	"mcpops/backend/fpm"
	"mcpops/backend/gate"
	"mcpops/backend/output"
	"mcpops/backend/php/projects"
	"mcpops/backend/policy"
)

type fpmInput struct {
	Container string `json:"container" required:"true"`
}

func listPHP() *Tool {
	return define(Tool{
		Name: "list_projects_container", Toolset: phpToolset, Access: policy.Read, Reach: AnyHosts,
		Description: "Find the running containers of PHP projects.",
	}, func(ctx context.Context, call *gate.Call, host string, _ struct{}) (output.Result, error) {
		return projects.List(ctx, call, host)
	})
}

func fpmStatus() *Tool {
	return onHost(Tool{
		Name: "php_fpm_status", Toolset: phpToolset, Access: policy.Shell,
		Description: "Show why PHP-FPM stalls: busy workers, queue and memory per pool.",
	}, func(ctx context.Context, t *gate.Target, in fpmInput) (output.Result, error) {
		return fpm.Status(ctx, t, in.Container)
	})
}

func fpmReload() *Tool {
	return onHost(Tool{
		Name: "php_fpm_reload", Toolset: phpToolset, Access: policy.Operate, Effect: Disrupts,
		Description: "Test PHP-FPM's config, then reload it. May cut running requests.",
	}, func(ctx context.Context, t *gate.Target, in fpmInput) (output.Result, error) {
		return fpm.Reload(ctx, t, in.Container)
	})
}
