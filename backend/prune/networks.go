package prune

import (
	"context"
	"slices"
	"strings"

	"mcpops/backend/engine"
	"mcpops/backend/gate"
	"mcpops/backend/policy"
	"mcpops/backend/resources"
)

func surveyNetworks(ctx context.Context, t *gate.Target, _ string) (items []item, err error) {
	networks, err := t.Reader.Networks(ctx)
	if err != nil {
		return nil, err
	}
	// The engine would remove a network from under a stopped container, which could then not start.
	holders, err := t.Reader.Holders(ctx)
	if err != nil {
		return nil, err
	}
	hosted := resources.HostedServers(t)
	for _, n := range networks {
		it := item{ID: n.ID, Name: n.Name, Size: engine.UnknownSize, about: strings.Join(append([]string{n.Driver}, n.Subnets...), " ")}
		switch {
		case n.Builtin:
			continue
		case n.Lent, slices.ContainsFunc(holders, n.UsedBy):
			it.kept = inUse
		case slices.ContainsFunc(hosted, n.UsedBy):
			it.kept = forHosted
		case policy.ProtectedByLabel(n.Labels):
			it.kept = protected
		}
		items = append(items, it)
	}
	return items, nil
}

func removeNetwork(ctx context.Context, e *engine.Engine, it item) error {
	return e.RemoveNetwork(ctx, it.ID)
}
