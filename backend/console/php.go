package console

import (
	"context"

	"mcpops/backend/fpm"
	"mcpops/backend/gate"
	"mcpops/backend/output"
	"mcpops/backend/php/projects"
	"mcpops/backend/policy"
)

// Projects decodes what list_projects_container says of one host.
func (c *Console) Projects(ctx context.Context, host string, into any) error {
	req := gate.Request{Client: Client, Tool: "list_projects_container", Need: policy.Read}
	return c.gate.Observe(ctx, req, func(ctx context.Context, call *gate.Call) (output.Result, error) {
		return projects.List(ctx, call, host)
	}, into)
}

// Pools decodes what php_fpm_status says of a container.
func (c *Console) Pools(ctx context.Context, host, container string, into any) error {
	req := gate.Request{Client: Client, Tool: "php_fpm_status", Need: policy.Shell}
	return c.gate.Observe(ctx, req, on(host, container, fpm.Status), into)
}

// Reload reloads PHP-FPM in a container, and says how that went.
func (c *Console) Reload(ctx context.Context, host, container string) (string, error) {
	return c.call(ctx, "php_fpm_reload", policy.Operate, arguments{Container: container}, on(host, container, fpm.Reload))
}

func on(host, container string, op func(context.Context, *gate.Target, string) (output.Result, error)) gate.Operation {
	return func(ctx context.Context, call *gate.Call) (output.Result, error) {
		t, err := call.Open(host)
		if err != nil {
			return output.Result{}, err
		}
		return op(ctx, t, container)
	}
}
