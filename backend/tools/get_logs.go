package tools

import (
	"context"
	"errors"
	"fmt"
	"time"

	"mcpops/backend/containers"
	"mcpops/backend/gate"
	"mcpops/backend/logs"
	"mcpops/backend/output"
	"mcpops/backend/policy"
)

// selection is the arguments of the tools that take a container or a project.
type selection struct {
	Container string `json:"container"`
	Project   string `json:"project" help:"Or a whole Compose project"`
}

func (s selection) selector() containers.Selector { return containers.Selector(s) }

// window is the arguments of the tools that take a span of time.
type window struct {
	Since string `json:"since" help:"Age (10m, 2d) or ISO date"`
	Until string `json:"until" help:"As since"`
}

func (w window) parse(now time.Time) (since, until time.Time, err error) {
	if since, err = logs.ParseTime(w.Since, now); err != nil {
		return since, until, fmt.Errorf("since: %w", err)
	}
	if until, err = logs.ParseTime(w.Until, now); err != nil {
		return since, until, fmt.Errorf("until: %w", err)
	}
	if !until.IsZero() && until.Before(since) {
		err = errors.New("until is before since; both count back from now, as in since=2h until=1h")
	}
	return since, until, err
}

func getLogs() *Tool {
	type input struct {
		selection
		Tail int `json:"tail" default:"200" range:"1-2000"`
		window
		Grep    string `json:"grep" help:"Regexp; searches the whole log, and tail then counts matches"`
		Context int    `json:"context" range:"0-50" help:"Lines around each match"`
		Group   bool   `json:"group" help:"Summarise a large log: similar lines as one, counted"`
	}
	return define(Tool{
		Name: "docker_get_logs", Toolset: containersToolset, Access: policy.Read, Reach: AnyHosts,
		Description: "Read a container's logs, or a project's merged by time. With neither, grep searches all containers (host may then be *). Times are UTC.",
	}, func(ctx context.Context, call *gate.Call, host string, in input) (output.Result, error) {
		since, until, err := in.parse(time.Now())
		if err != nil {
			return output.Result{}, err
		}
		query := logs.Query{Tail: in.Tail, Since: since, Until: until, Grep: in.Grep, Context: in.Context, Group: in.Group}
		return containers.Logs(ctx, call, host, in.selector(), query)
	})
}
