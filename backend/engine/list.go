package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/client"
	"golang.org/x/sync/errgroup"
)

// Summary is a container as the engine lists it.
type Summary struct {
	ID, Name string
	// Image is the name that the container was made from, even if that tag has moved since.
	Image string
	// State is one word, and Status the engine's sentence: "Up 2 hours (healthy)".
	State, Status string
	Labels        map[string]string
	Ports         []Port
}

// Filter narrows a list. All of its parts must hold.
type Filter struct {
	// State is one of the engine's, such as "running".
	State string
	// Labels are KEY or KEY=VALUE.
	Labels []string
}

// List returns containers by name, stopped ones too.
func (r *Reader) List(ctx context.Context, filter Filter) ([]Summary, error) {
	args := filters.NewArgs()
	if filter.State != "" {
		args.Add("status", filter.State)
	}
	for _, label := range filter.Labels {
		args.Add("label", label)
	}
	listed, err := read(ctx, r, func(api *client.Client) ([]container.Summary, error) {
		return api.ContainerList(ctx, container.ListOptions{All: true, Filters: args})
	})
	if err != nil {
		return nil, err
	}
	list := make([]Summary, len(listed))
	for i, c := range listed {
		list[i] = Summary{ID: c.ID, Name: ownName(c.Names, c.ID), Image: c.Image, State: c.State, Status: c.Status, Labels: c.Labels}
		for _, p := range c.Ports {
			list[i].Ports = append(list[i].Ports, Port{Address: p.IP, Public: int(p.PublicPort), Private: int(p.PrivatePort), Protocol: p.Type})
		}
	}
	r.nameImages(ctx, list)
	slices.SortFunc(list, func(a, b Summary) int { return strings.Compare(a.Name, b.Name) })
	return list, nil
}

// ownName skips the names that legacy links add, such as /web/db.
func ownName(names []string, id string) string {
	for _, name := range names {
		if name = strings.TrimPrefix(name, "/"); !strings.Contains(name, "/") {
			return name
		}
	}
	return ShortID(id)
}

// ShortID returns an id as Docker prints it.
func ShortID(id string) string {
	id = strings.TrimPrefix(id, "sha256:")
	return id[:min(len(id), 12)]
}

// nameImages replaces the hash that the engine lists for an image whose tag has moved.
func (r *Reader) nameImages(ctx context.Context, list []Summary) {
	// The engine lists a container that it is stuck on, but would keep an inspect waiting.
	ctx, cancel := context.WithTimeout(ctx, r.link.endpoint.patience())
	defer cancel()
	var group errgroup.Group
	group.SetLimit(maxIdle)
	for i := range list {
		c := &list[i]
		if !strings.HasPrefix(c.Image, "sha256:") {
			continue
		}
		if name, ok := r.imageNames.get(c.ID); ok {
			c.Image = name
			continue
		}
		group.Go(func() error {
			// A container that has gone since the list, or does not answer, keeps its hash.
			if details, err := r.Inspect(ctx, c.ID); err == nil {
				c.Image = details.Image
				r.imageNames.put(c.ID, c.Image)
			}
			return nil
		})
	}
	_ = group.Wait()
}
