package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/client"
	"github.com/docker/go-connections/nat"
)

// IsName reports whether Docker could give a container, a volume or a network such a name or id.
// Anything else must stay out of a request's path.
func IsName(s string) bool {
	const first = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	return s != "" && strings.Contains(first, s[:1]) && strings.Trim(s, first+"_.-") == ""
}

// Inspect returns the container that the engine takes ref to mean. The caller has
// checked ref with [IsName].
func (r *Reader) Inspect(ctx context.Context, ref string) (*Container, error) {
	return read(ctx, r, func(api *client.Client) (*Container, error) {
		c, raw, err := api.ContainerInspectWithRaw(ctx, ref, false)
		if err != nil {
			return nil, err
		}
		if c.ContainerJSONBase == nil || c.State == nil || c.Config == nil || c.HostConfig == nil {
			return nil, errors.New("the engine gave an incomplete record of " + ref)
		}
		details := newContainer(c)
		details.Raw = raw
		r.lastIDs.put(details.Name, details.ID)
		return details, nil
	})
}

func newContainer(c container.InspectResponse) *Container {
	details := &Container{
		ID: c.ID, Name: strings.TrimPrefix(c.Name, "/"),
		Image: c.Config.Image, ImageID: c.Image,
		Created: parseTime(c.Created), State: newState(c.State, c.RestartCount),
		Command: append([]string{c.Path}, c.Args...),
		User:    c.Config.User, WorkingDir: c.Config.WorkingDir,
		Env: c.Config.Env, Labels: c.Config.Labels, TTY: c.Config.Tty,
		RestartPolicy: string(c.HostConfig.RestartPolicy.Name), AutoRemove: c.HostConfig.AutoRemove, StopSignal: parseSignal(c.Config.StopSignal),
		Limits: newLimits(c.HostConfig.Resources), Isolation: newIsolation(c.HostConfig),
	}
	if retries := c.HostConfig.RestartPolicy.MaximumRetryCount; retries > 0 {
		details.RestartPolicy += fmt.Sprintf(":%d", retries)
	}
	if c.Config.Healthcheck != nil {
		details.HealthCommand = c.Config.Healthcheck.Test
	}
	for _, m := range c.Mounts {
		details.Mounts = append(details.Mounts, Mount{Type: string(m.Type), Name: m.Name, Source: m.Source, Destination: m.Destination, ReadOnly: !m.RW})
	}
	for destination := range c.HostConfig.Tmpfs {
		details.Mounts = append(details.Mounts, Mount{Type: "tmpfs", Destination: destination})
	}
	slices.SortFunc(details.Mounts, func(a, b Mount) int { return strings.Compare(a.Destination, b.Destination) })

	// A stopped container has no ports; those that it asks for are what explains a failed start.
	ports := c.HostConfig.PortBindings
	if settings := c.NetworkSettings; settings != nil {
		if len(settings.Ports) > 0 {
			ports = settings.Ports
		}
		for _, name := range slices.Sorted(maps.Keys(settings.Networks)) {
			if n := settings.Networks[name]; n != nil {
				details.Networks = append(details.Networks, Network{Name: name, Address: n.IPAddress, Aliases: n.Aliases})
			}
		}
	}
	details.Ports = newPorts(ports)
	return details
}

func newState(s *container.State, restarts int) State {
	state := State{
		Status: s.Status, ExitCode: s.ExitCode, OOMKilled: s.OOMKilled, Error: s.Error,
		StartedAt: parseTime(s.StartedAt), FinishedAt: parseTime(s.FinishedAt), Restarts: restarts,
	}
	if s.Health != nil {
		state.Health = &Health{Status: s.Health.Status, FailingStreak: s.Health.FailingStreak}
		for _, check := range s.Health.Log {
			state.Health.Checks = append(state.Health.Checks, Check{End: check.End, ExitCode: check.ExitCode, Output: check.Output})
		}
	}
	return state
}

func newLimits(r container.Resources) Limits {
	limits := Limits{Memory: r.Memory, CPUs: float64(r.NanoCPUs) / 1e9, CPUSet: r.CpusetCpus}
	if r.CPUQuota > 0 {
		period := r.CPUPeriod
		if period == 0 {
			period = 100_000 // The kernel's default, in microseconds.
		}
		limits.CPUs = float64(r.CPUQuota) / float64(period)
	}
	if r.PidsLimit != nil {
		limits.PIDs = max(*r.PidsLimit, 0)
	}
	return limits
}

func newIsolation(h *container.HostConfig) Isolation {
	isolation := Isolation{Privileged: h.Privileged, ReadOnlyRoot: h.ReadonlyRootfs, Capabilities: h.CapAdd}
	isolation.Namespaces = map[string]string{
		"network": string(h.NetworkMode), "pid": string(h.PidMode), "ipc": string(h.IpcMode),
		"uts": string(h.UTSMode), "user": string(h.UsernsMode),
	}
	maps.DeleteFunc(isolation.Namespaces, func(_, mode string) bool {
		return mode != "host" && !strings.HasPrefix(mode, "container:")
	})
	for _, device := range h.Devices {
		isolation.Devices = append(isolation.Devices, device.PathOnHost)
	}
	return isolation
}

func newPorts(bindings nat.PortMap) []Port {
	var ports []Port
	for port, published := range bindings {
		if len(published) == 0 {
			ports = append(ports, Port{Private: port.Int(), Protocol: port.Proto()})
		}
		for _, binding := range published {
			public, _ := strconv.Atoi(binding.HostPort) // Empty, or a range, until the engine has picked one.
			ports = append(ports, Port{Address: binding.HostIP, Public: cmp.Or(public, AnyPort), Private: port.Int(), Protocol: port.Proto()})
		}
	}
	return ports
}

// parseTime gives the zero time for "never", however an engine spells that.
func parseTime(s string) time.Time {
	t, _ := time.Parse(time.RFC3339Nano, s)
	return t
}
