// Package projects lists the running containers of PHP projects.
package projects

import (
	"context"
	"strings"

	"golang.org/x/sync/errgroup"

	"mcpops/backend/compose"
	"mcpops/backend/containers"
	"mcpops/backend/engine"
	"mcpops/backend/gate"
	"mcpops/backend/output"
	"mcpops/backend/php"
)

// parallel bounds the containers being looked at on one host.
const parallel = 16

type item struct {
	Host     string            `json:"host,omitempty"`
	ID       string            `json:"id"`
	Names    []string          `json:"names"`
	Image    string            `json:"image"`
	State    string            `json:"state"`
	Status   string            `json:"status"`
	Labels   map[string]string `json:"labels"`
	Project  string            `json:"project,omitempty"`
	Kind     string            `json:"kind"`
	Evidence string            `json:"evidence"`
}

type failure struct {
	Host  string `json:"host"`
	Error string `json:"error"`
}

// List returns an item for each running PHP container of a host, or of all hosts.
func List(ctx context.Context, call *gate.Call, host string) (output.Result, error) {
	answers, notes, err := gate.Each(ctx, call, host, func(t *gate.Target) ([]item, error) { return find(ctx, t) })
	if err != nil {
		return output.Result{}, err
	}
	// Failures come first, where a cut cannot hide them.
	items := []any{}
	for _, note := range notes {
		name, cause, _ := strings.Cut(note, ": ")
		items = append(items, failure{name, cause})
	}
	for _, answer := range answers {
		for _, found := range answer.Value {
			found.Host = answer.Host
			items = append(items, found)
		}
	}
	result, err := output.JSON(items)
	result.Rest = "docker_list_containers narrows by name or project"
	return result, err
}

func find(ctx context.Context, t *gate.Target) ([]item, error) {
	list, err := t.Reader.List(ctx, engine.Filter{State: "running"})
	if err != nil {
		return nil, err
	}
	apps := make([]php.App, len(list))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallel)
	for i, c := range list {
		if !php.RuledOut(c.Image) {
			group.Go(func() (err error) {
				apps[i], err = recognise(ctx, t, c)
				return err
			})
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	var items []item
	for i, c := range list {
		if apps[i].Kind == "" {
			continue
		}
		labels := map[string]string{}
		for _, key := range []string{compose.ProjectLabel, compose.ServiceLabel, php.ServiceLabel, php.DDEVSiteLabel} {
			if value, ok := c.Labels[key]; ok {
				labels[key] = value
			}
		}
		items = append(items, item{
			ID: engine.ShortID(c.ID), Names: []string{c.Name}, Image: containers.Image(c.Image), State: c.State, Status: c.Status,
			Labels: labels, Project: c.Labels[compose.ProjectLabel], Kind: apps[i].Kind, Evidence: apps[i].Evidence,
		})
	}
	return items, nil
}
