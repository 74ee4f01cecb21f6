package engine

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// The kinds of [Tie] that are not a namespace's name.
const (
	VolumesTie = "volumes"
	LinkTie    = "link"
)

// Tie is a container's use of another's namespace or volumes, or a legacy link to it.
type Tie struct {
	Kind string
	// To is the other container's name, id or id prefix.
	To string
}

// Ties returns what the container uses of others. It needs Raw.
func (c *Container) Ties() (ties []Tie) {
	for _, kind := range slices.Sorted(maps.Keys(c.Isolation.Namespaces)) {
		if ref, ok := strings.CutPrefix(c.Isolation.Namespaces[kind], "container:"); ok {
			ties = append(ties, NewTie(kind, ref))
		}
	}
	host := c.HostConfig()
	for _, from := range Field[[]string](host, "VolumesFrom") {
		ties = append(ties, NewTie(VolumesTie, from))
	}
	for _, link := range Field[[]string](host, "Links") {
		ties = append(ties, NewTie(LinkTie, link))
	}
	return ties
}

// NewTie takes the other container as the engine spells it: "db", "db:ro" or "/db:/web/sql".
func NewTie(kind, ref string) Tie {
	to, _, _ := strings.Cut(strings.TrimPrefix(ref, "/"), ":")
	return Tie{kind, to}
}

// HostConfig returns that part of Raw, for the settings that [Container] leaves out.
func (c *Container) HostConfig() Object {
	var record struct{ HostConfig Object }
	_ = json.Unmarshal(c.Raw, &record) // The Engine client has decoded it before.
	return record.HostConfig
}

// IsSwarmTask reports whether a swarm's service manages the container.
func (c *Container) IsSwarmTask() bool { return c.Labels["com.docker.swarm.task.id"] != "" }
