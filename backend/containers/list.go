package containers

import (
	"context"
	"errors"
	"slices"
	"strings"

	"mcpops/backend/compose"
	"mcpops/backend/engine"
	"mcpops/backend/gate"
	"mcpops/backend/output"
)

// ListOptions narrow a list. All that are set must hold.
type ListOptions struct {
	Status string
	// Name is a part of the name, in any case.
	Name    string
	Labels  []string
	Project string
}

// List returns a row for each container of a host, or of all hosts.
func List(ctx context.Context, call *gate.Call, host string, o ListOptions) (output.Result, error) {
	filter := engine.Filter{State: o.Status, Labels: o.Labels}
	if !slices.Equal(call.Masker().Env(o.Labels), o.Labels) {
		return output.Result{}, errors.New("label: the value of a secret label cannot be searched for; give the key alone")
	}
	if o.Project != "" {
		filter.Labels = append(slices.Clip(o.Labels), compose.ProjectLabel+"="+o.Project)
	}
	if o.Status == "all" {
		filter.State = ""
	}
	answers, notes, err := gate.Each(ctx, call, host, func(t *gate.Target) ([]engine.Summary, error) {
		return t.Reader.List(ctx, filter)
	})
	if err != nil {
		return output.Result{}, err
	}
	var rows [][]string
	part := strings.ToLower(strings.Trim(o.Name, "/*"))
	for _, answer := range answers {
		for _, c := range answer.Value {
			if !strings.Contains(strings.ToLower(c.Name), part) {
				continue
			}
			project := c.Labels[compose.ProjectLabel]
			if o.Project != "" {
				project = ""
			}
			rows = append(rows, []string{
				answer.Host, c.Name, engine.ShortID(c.ID), Image(c.Image), Status(c), strings.Join(Ports(c.Ports), ","), project,
			})
		}
	}
	result := output.Table([]string{"HOST", "NAME", "ID", "IMAGE", "STATUS", "PORTS", "PROJECT"}, rows)
	if len(rows) == 0 {
		result = output.Text("No containers match.")
	}
	result.Notes, result.Rest = notes, "narrow with name, status, label or project"
	return result, nil
}
