package engine

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/docker/cli/opts"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/mount"
	"github.com/docker/docker/api/types/network"
	"github.com/docker/docker/client"
	"github.com/docker/go-connections/nat"
)

// Spec is a container to create. Its strings are in the syntax of docker run.
type Spec struct {
	Name, Image, User, WorkingDir, Hostname string
	Entrypoint, Command, Env                []string
	Labels                                  map[string]string

	// Ports that name no address are bound to 127.0.0.1.
	Ports                    []string
	Aliases, ExtraHosts, DNS []string
	// IP is a static address on the network.
	IP string
	// Namespaces has the modes of network, pid, ipc, uts, user and cgroup.
	Namespaces map[string]string

	Mounts      []MountSpec
	VolumesFrom []string

	Restart, StopSignal, LogDriver string
	LogOptions                     map[string]string
	Memory, ShmSize                int64
	NanoCPUs, PIDs                 int64
	Init, ReadOnly, TTY, Stdin     bool
	CapDrop, SecurityOptions       []string
	Groups, Ulimits                []string
	StopTimeout                    *int
	Health                         HealthSpec
}

// HealthSpec overrides the image's health check where it is not zero.
type HealthSpec struct {
	Command                        string
	Interval, Timeout, StartPeriod time.Duration
	Retries                        int
}

// MountSpec is a bind, volume or tmpfs to mount. A volume without a source is anonymous.
type MountSpec struct {
	Type, Source, Target string
	ReadOnly             bool
	// Modes is what follows the target in -v or --tmpfs.
	Modes string
	// Long is set for --mount, which does not create a missing folder.
	Long bool
	// Driver and Options are for a volume that does not exist yet.
	Driver  string
	Options map[string]string
}

// Validate reports what [Engine.CreateAs] could not translate.
func (s *Spec) Validate() error {
	_, _, err := s.settings()
	return err
}

// CreateAs creates a container, and returns its id.
func (e *Engine) CreateAs(ctx context.Context, s *Spec) (id string, warnings []string, err error) {
	config, host, err := s.settings()
	if err != nil {
		return "", nil, err
	}
	var networks network.NetworkingConfig
	if len(s.Aliases) > 0 || s.IP != "" {
		endpoint := &network.EndpointSettings{Aliases: s.Aliases}
		if s.IP != "" {
			endpoint.IPAMConfig = &network.EndpointIPAMConfig{IPv4Address: s.IP}
		}
		networks.EndpointsConfig = map[string]*network.EndpointSettings{string(host.NetworkMode): endpoint}
	}
	err = e.write(ctx, func(api *client.Client) error {
		created, err := api.ContainerCreate(ctx, config, host, &networks, nil, s.Name)
		id, warnings = created.ID, created.Warnings
		return err
	})
	return id, warnings, err
}

func (s *Spec) settings() (*container.Config, *container.HostConfig, error) {
	exposed, bindings, err := nat.ParsePortSpecs(s.Ports)
	if err != nil {
		return nil, nil, err
	}
	for _, published := range bindings {
		for i := range published {
			published[i].HostIP = cmp.Or(published[i].HostIP, "127.0.0.1")
		}
	}
	restart, err := opts.ParseRestartPolicy(cmp.Or(s.Restart, "no"))
	if err == nil {
		err = container.ValidateRestartPolicy(restart)
	}
	if err != nil {
		return nil, nil, err
	}
	config := &container.Config{
		Image: s.Image, User: s.User, WorkingDir: s.WorkingDir, Hostname: s.Hostname, Entrypoint: s.Entrypoint, Cmd: s.Command,
		Env: s.Env, Labels: s.Labels, ExposedPorts: exposed, Tty: s.TTY, OpenStdin: s.Stdin, StopSignal: s.StopSignal,
		Volumes: map[string]struct{}{}, StopTimeout: s.StopTimeout,
	}
	if h := s.Health; h != (HealthSpec{}) {
		config.Healthcheck = &container.HealthConfig{Interval: h.Interval, Timeout: h.Timeout, StartPeriod: h.StartPeriod, Retries: h.Retries}
		if h.Command != "" {
			config.Healthcheck.Test = []string{"CMD-SHELL", h.Command}
		}
	}
	host := &container.HostConfig{
		NetworkMode: container.NetworkMode(cmp.Or(s.Namespaces["network"], "default")), PidMode: container.PidMode(s.Namespaces["pid"]),
		IpcMode: container.IpcMode(s.Namespaces["ipc"]), CgroupnsMode: container.CgroupnsMode(s.Namespaces["cgroup"]),
		PortBindings: bindings, ExtraHosts: s.ExtraHosts, DNS: s.DNS, VolumesFrom: s.VolumesFrom, Tmpfs: map[string]string{},
		RestartPolicy: restart, LogConfig: container.LogConfig{Type: s.LogDriver, Config: s.LogOptions},
		ReadonlyRootfs: s.ReadOnly, CapDrop: s.CapDrop, SecurityOpt: s.SecurityOptions, ShmSize: s.ShmSize, GroupAdd: s.Groups,
		Resources: container.Resources{Memory: s.Memory, NanoCPUs: s.NanoCPUs, PidsLimit: &s.PIDs},
	}
	ulimits := opts.NewUlimitOpt(nil)
	for _, limit := range s.Ulimits {
		if err := ulimits.Set(limit); err != nil {
			return nil, nil, err
		}
	}
	host.Ulimits = ulimits.GetList()
	if s.Init {
		host.Init = &s.Init
	}
	for _, m := range s.Mounts {
		m.addTo(config, host)
	}
	return config, host, nil
}

func (m MountSpec) addTo(config *container.Config, host *container.HostConfig) {
	switch {
	case m.Long:
		long := mount.Mount{Type: mount.Type(m.Type), Source: m.Source, Target: m.Target, ReadOnly: m.ReadOnly}
		if m.Driver != "" || len(m.Options) > 0 {
			long.VolumeOptions = &mount.VolumeOptions{DriverConfig: &mount.Driver{Name: m.Driver, Options: m.Options}}
		}
		host.Mounts = append(host.Mounts, long)
	case m.Type == "tmpfs":
		host.Tmpfs[m.Target] = m.Modes
	case m.Source == "":
		config.Volumes[m.Target] = struct{}{}
	default:
		host.Binds = append(host.Binds, strings.TrimSuffix(m.Source+":"+m.Target+":"+m.Modes, ":"))
	}
}
