package containers

import (
	"cmp"
	"context"
	"maps"
	"strings"
	"time"

	"github.com/docker/go-units"

	"mcpops/backend/compose"
	"mcpops/backend/engine"
	"mcpops/backend/gate"
	"mcpops/backend/output"
	"mcpops/backend/plain"
)

// record is the compact form of a container. What is unset or usual is left out.
type record struct {
	Name          string            `json:"name"`
	ID            string            `json:"id"`
	Image         string            `json:"image"`
	ImageID       string            `json:"imageId"`
	Created       time.Time         `json:"created,omitzero"`
	State         stateRecord       `json:"state"`
	RestartPolicy string            `json:"restartPolicy"`
	AutoRemove    bool              `json:"autoRemove,omitempty"`
	Limits        limitsRecord      `json:"limits,omitzero"`
	Command       []string          `json:"command"`
	User          string            `json:"user,omitempty"`
	WorkingDir    string            `json:"workingDir,omitempty"`
	Privileged    bool              `json:"privileged,omitempty"`
	ReadOnlyRoot  bool              `json:"readOnlyRoot,omitempty"`
	Shares        map[string]string `json:"namespaces,omitempty"`
	CapAdd        []string          `json:"capAdd,omitempty"`
	Devices       []string          `json:"devices,omitempty"`
	Ports         []string          `json:"ports,omitempty"`
	Mounts        []string          `json:"mounts,omitempty"`
	Networks      []networkRecord   `json:"networks,omitempty"`
	Env           []string          `json:"env,omitempty"`
	Labels        map[string]string `json:"labels,omitempty"`
}

type stateRecord struct {
	Status     string        `json:"status"`
	ExitCode   *int          `json:"exitCode,omitempty"`
	OOMKilled  bool          `json:"oomKilled,omitempty"`
	Error      string        `json:"error,omitempty"`
	StartedAt  time.Time     `json:"startedAt,omitzero"`
	FinishedAt time.Time     `json:"finishedAt,omitzero"`
	Restarts   int           `json:"restarts,omitempty"`
	Health     *healthRecord `json:"health,omitempty"`
}

type healthRecord struct {
	Status        string   `json:"status"`
	FailingStreak int      `json:"failingStreak,omitempty"`
	Test          []string `json:"test,omitempty"`
	LastExitCode  int      `json:"lastExitCode,omitempty"`
	LastOutput    string   `json:"lastOutput,omitempty"`
}

type limitsRecord struct {
	Memory string  `json:"memory,omitempty"`
	CPUs   float64 `json:"cpus,omitempty"`
	CPUSet string  `json:"cpuset,omitempty"`
	PIDs   int64   `json:"pids,omitempty"`
}

type networkRecord struct {
	Name    string   `json:"name"`
	IP      string   `json:"ip,omitempty"`
	Aliases []string `json:"aliases,omitempty"`
}

// Inspect returns a container's compact record or, with full, the engine's own.
func Inspect(ctx context.Context, t *gate.Target, ref string, full bool) (output.Result, error) {
	c, err := t.Container(ctx, ref)
	if err != nil {
		return output.Result{}, err
	}
	var result output.Result
	if full {
		result, err = output.JSON(c.Raw)
	} else {
		result, err = output.JSON(newRecord(c))
	}
	result.Rest = "the user can raise maxOutputBytes"
	return result, err
}

func newRecord(c *engine.Container) record {
	r := record{
		Name: c.Name, ID: engine.ShortID(c.ID), Image: c.Image, ImageID: engine.ShortID(c.ImageID),
		Created: toSecond(c.Created), State: newStateRecord(c),
		RestartPolicy: cmp.Or(c.RestartPolicy, "no"), AutoRemove: c.AutoRemove,
		Limits:  limitsRecord{CPUs: c.Limits.CPUs, CPUSet: c.Limits.CPUSet, PIDs: c.Limits.PIDs},
		Command: c.Command, User: c.User, WorkingDir: c.WorkingDir,
		Privileged: c.Isolation.Privileged, ReadOnlyRoot: c.Isolation.ReadOnlyRoot, Shares: c.Isolation.Namespaces,
		CapAdd: c.Isolation.Capabilities, Devices: c.Isolation.Devices,
		Ports: Ports(c.Ports), Env: c.Env, Labels: maps.Clone(c.Labels),
	}
	if c.Limits.Memory > 0 {
		r.Limits.Memory = units.BytesSize(float64(c.Limits.Memory))
	}
	for _, m := range c.Mounts {
		text := m.Type + " " + strings.TrimPrefix(cmp.Or(m.Name, m.Source)+":"+m.Destination, ":")
		if m.ReadOnly {
			text += ":ro"
		}
		r.Mounts = append(r.Mounts, text)
	}
	for _, n := range c.Networks {
		network := networkRecord{Name: n.Name, IP: n.Address}
		for _, alias := range n.Aliases {
			if alias != r.ID && alias != r.Name {
				network.Aliases = append(network.Aliases, alias)
			}
		}
		r.Networks = append(r.Networks, network)
	}
	// Compose's own bookkeeping is long, and says nothing about the container.
	for _, key := range []string{"config-hash", "image", "version"} {
		delete(r.Labels, compose.LabelPrefix+key)
	}
	return r
}

func newStateRecord(c *engine.Container) stateRecord {
	s := c.State
	r := stateRecord{Status: s.Status, OOMKilled: s.OOMKilled, Error: s.Error, StartedAt: toSecond(s.StartedAt), Restarts: s.Restarts}
	// The engine says 0 of a container that is running, or has never run.
	if s.ExitCode != 0 || s.Status == "exited" || s.Status == "restarting" {
		r.ExitCode, r.FinishedAt = &s.ExitCode, toSecond(s.FinishedAt)
	}
	if h := s.Health; h != nil {
		r.Health = &healthRecord{Status: h.Status, FailingStreak: h.FailingStreak, Test: c.HealthCommand}
		if n := len(h.Checks); n > 0 {
			r.Health.LastExitCode, r.Health.LastOutput = h.Checks[n-1].ExitCode, strings.TrimSpace(plain.Text(h.Checks[n-1].Output))
		}
	}
	return r
}

func toSecond(t time.Time) time.Time { return t.UTC().Truncate(time.Second) }
