package engine

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/client"
)

// Holder is a container, with what it keeps from being removed whether it runs or not.
type Holder struct {
	ID, Name, State string
	Labels          map[string]string
	ImageID         string
	// Created is to the second.
	Created time.Time
	Mounts  []Mount
	// Networks are names and ids: before its first start, a container has only what it was given.
	Networks    []string
	NetworkMode string
	// LinkedFrom names the containers that have a legacy link to it.
	LinkedFrom []string
	// Size is that of its writable layer, which only [Reader.DiskUsage] measures.
	Size int64
}

// Live reports whether the container has a process, or is about to get one again.
func (h Holder) Live() bool { return State{Status: h.State}.Live() }

// HasVolume reports whether the container mounts the volume of that name.
func (h Holder) HasVolume(name string) bool {
	return slices.ContainsFunc(h.Mounts, func(m Mount) bool { return m.Name == name })
}

// Holders returns every container, by name. It is one request, which the engine answers even if a container is stuck.
func (r *Reader) Holders(ctx context.Context) ([]Holder, error) {
	return read(ctx, r, func(api *client.Client) ([]Holder, error) {
		listed, err := api.ContainerList(ctx, container.ListOptions{All: true})
		holders := convert(listed, newHolder)
		slices.SortFunc(holders, func(a, b Holder) int { return strings.Compare(a.Name, b.Name) })
		return holders, err
	})
}

func newHolder(c container.Summary) Holder {
	h := Holder{
		ID: c.ID, Name: ownName(c.Names, c.ID), State: c.State, Labels: c.Labels, ImageID: c.ImageID,
		Created: time.Unix(c.Created, 0), NetworkMode: c.HostConfig.NetworkMode, Size: c.SizeRw,
	}
	// A link gives its target a further name, such as /web/db.
	for _, name := range c.Names {
		if from, _, isLink := strings.Cut(strings.TrimPrefix(name, "/"), "/"); isLink {
			h.LinkedFrom = append(h.LinkedFrom, from)
		}
	}
	for _, m := range c.Mounts {
		h.Mounts = append(h.Mounts, Mount{Type: string(m.Type), Name: m.Name, Source: m.Source, Destination: m.Destination, ReadOnly: !m.RW})
	}
	if c.NetworkSettings != nil {
		for name, settings := range c.NetworkSettings.Networks {
			if h.Networks = append(h.Networks, name); settings != nil && settings.NetworkID != "" {
				h.Networks = append(h.Networks, settings.NetworkID)
			}
		}
	}
	return h
}
