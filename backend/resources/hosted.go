package resources

import (
	"context"
	"maps"
	"slices"

	"mcpops/backend/config"
	"mcpops/backend/engine"
	"mcpops/backend/gate"
	"mcpops/backend/sandbox"
)

// HostedServers stands in for the containers that hosted servers will have, since mostly they have none.
// A server's host is not looked at: it may be a second name of this one, or the default of another day.
func HostedServers(t *gate.Target) (holders []engine.Holder) {
	servers := t.Policy().Config.Servers
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		h := engine.Holder{Name: "server " + name, State: "running", Networks: []string{servers[name].Network}}
		for _, mount := range servers[name].Mounts {
			source, _, _, _ := config.SplitMount(mount) // It was checked when the file was read.
			h.Mounts = append(h.Mounts, engine.Mount{Name: source})
		}
		holders = append(holders, h)
	}
	return holders
}

// HostedImages returns the ids of what hosted servers run from, on whichever host.
func HostedImages(ctx context.Context, t *gate.Target, stored []engine.StoredImage) (ids []string, err error) {
	for _, image := range stored {
		if _, installed := image.Labels[sandbox.PackageLabel]; installed {
			ids = append(ids, image.ID, image.Labels[sandbox.BaseLabel])
		}
	}
	refs := map[string]bool{}
	for _, server := range t.Policy().Config.Servers {
		refs[server.WithDefaults().Image] = true
	}
	delete(refs, "") // An external server has none.
	for ref := range refs {
		image, err := t.Reader.LocalImage(ctx, ref)
		if err != nil {
			return nil, err
		}
		ids = append(ids, image.ID)
	}
	return ids, nil
}

func imageHolders(ctx context.Context, t *gate.Target, stored []engine.StoredImage) (holders []engine.Holder, _ error) {
	ids, err := HostedImages(ctx, t, stored)
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		holders = append(holders, engine.Holder{Name: "hosted servers", State: "running", ImageID: id})
	}
	return holders, err
}
