package stack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"mcpops/backend/compose"
	"mcpops/backend/deploy"
	"mcpops/backend/engine"
	"mcpops/backend/policy"
)

// The keys that are harmless, or that the rules look into. Whatever Compose gains is refused until it is listed.
const (
	serviceKeys = `attach build cap_drop cgroup command configs container_name cpu_count cpu_percent cpu_period cpu_quota
		cpu_shares cpus cpuset depends_on deploy develop dns dns_opt dns_search domainname entrypoint env_file environment expose
		extra_hosts group_add healthcheck hostname image init ipc label_file labels links logging mac_address mem_limit
		mem_reservation mem_swappiness memswap_limit network_mode networks pid pids_limit platform ports post_start pre_stop
		profiles pull_policy read_only restart scale secrets security_opt shm_size stdin_open stop_grace_period stop_signal
		sysctls tmpfs tty ulimits user userns_mode uts volumes volumes_from working_dir`
	buildKeys = `additional_contexts args cache_from context dockerfile dockerfile_inline extra_hosts labels network no_cache
		platforms pull secrets shm_size tags target`
)

func (m *model) checkKeys(service string) error {
	build := engine.Field[engine.Object](m.keys[service], "build")
	return cmp.Or(onlyKeys(m.keys[service], serviceKeys, "services."+service), onlyKeys(build, buildKeys, "services."+service+".build"))
}

func onlyKeys(given engine.Object, allowed, where string) error {
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if !strings.HasPrefix(key, "x-") && !slices.Contains(strings.Fields(allowed), key) {
			return deploy.NotAllowed("%s.%s", where, key)
		}
	}
	return nil
}

// check holds the model to the rules for new containers.
func (j *job) check(ctx context.Context) (*deploy.Rules, error) {
	rules := &deploy.Rules{Target: j.target, Project: j.Project}
	// On another machine the same path is some other folder.
	if j.target.Host.Endpoint.Local() {
		rules.Folder = policy.Folder(filepath.ToSlash(j.source.folder))
	}
	for _, name := range j.model.names() {
		if err := j.model.checkKeys(name); err != nil {
			return nil, err
		}
		if err := j.checkService(ctx, rules, name); err != nil {
			return nil, fmt.Errorf("service %s: %w", name, err)
		}
	}
	for _, n := range j.model.Networks {
		delete(n.Options, "com.docker.network.driver.mtu")
		if !slices.Contains([]string{"", "bridge", "overlay"}, n.Driver) || len(n.Options) > 0 {
			return nil, deploy.NotAllowed("the driver or driver_opts of the network %s", n.Name)
		}
		if err := cmp.Or(deploy.CheckLabels(n.Labels), rules.Network(ctx, n.Name, !n.External)); err != nil {
			return nil, err
		}
	}
	return rules, j.model.checkVariables()
}

func (m *model) checkVariables() error {
	if len(m.unset) == 0 {
		return nil
	}
	return fmt.Errorf("no value for %s, and none is taken from the user's environment; they can put it in the project's .env file, if only as NAME=",
		strings.Join(m.unset, ", "))
}

func (j *job) checkService(ctx context.Context, rules *deploy.Rules, name string) error {
	s := j.model.Services[name]
	if err := j.target.Unprotected(&engine.Container{
		Name:   cmp.Or(s.ContainerName, j.Project+"-"+name+"-1"),
		Labels: map[string]string{compose.ProjectLabel: j.Project, compose.ServiceLabel: name},
	}); err != nil {
		return err
	}
	if slices.ContainsFunc(slices.Concat(s.PostStart, s.PreStop), func(h hook) bool { return h.Privileged }) {
		return deploy.NotAllowed("a privileged hook")
	}
	if r := s.Deploy.Resources; len(r.Limits.Devices)+len(r.Reservations.Devices) > 0 {
		return deploy.NotAllowed("a device")
	}
	spec := &engine.Spec{
		Labels: maps.Clone(s.Labels), SecurityOptions: s.SecurityOpt, LogDriver: s.Logging.Driver,
		Namespaces: map[string]string{"network": s.NetworkMode, "pid": s.Pid, "ipc": s.Ipc, "uts": s.Uts, "user": s.UsernsMode, "cgroup": s.Cgroup},
	}
	// The file is where a user protects a service.
	delete(spec.Labels, policy.ProtectLabel)
	// Another service is in the model, and so is checked itself.
	maps.DeleteFunc(spec.Namespaces, func(_, mode string) bool {
		other, ok := strings.CutPrefix(mode, "service:")
		return ok && j.model.Services[other] != nil
	})
	for _, from := range s.VolumesFrom {
		other, outside := strings.CutPrefix(from, "container:")
		if service, _, _ := strings.Cut(other, ":"); outside || j.model.Services[service] == nil {
			spec.VolumesFrom = append(spec.VolumesFrom, other)
		}
	}
	var err error
	if spec.Mounts, err = j.model.mounts(s); err != nil {
		return err
	}
	return cmp.Or(j.checkBuild(name), rules.Check(ctx, spec))
}

var errFromVariable = errors.New("a secret or config that comes from a variable is not supported; give it a file in the project's folder")

func (m *model) mounts(s *service) (mounts []engine.MountSpec, _ error) {
	for _, v := range s.Volumes {
		mount := engine.MountSpec{Type: v.Type, Source: v.Source, Target: v.Target, ReadOnly: v.ReadOnly, Modes: v.Bind.Propagation}
		if declared, ok := m.Volumes[v.Source]; ok && v.Type == "volume" {
			mount.Source, mount.Driver, mount.Options = declared.Name, declared.Driver, declared.Options
			if err := deploy.CheckLabels(declared.Labels); err != nil {
				return nil, err
			}
		}
		mounts = append(mounts, mount)
	}
	// Outside a swarm, secrets and configs are binds.
	for i, g := range slices.Concat(s.Secrets, s.Configs) {
		from, folder, target := m.Secrets[g.Source], "/run/secrets/", cmp.Or(g.Target, g.Source)
		if i >= len(s.Secrets) {
			from, folder = m.Configs[g.Source], "/"
		}
		if !strings.HasPrefix(target, "/") {
			target = folder + target
		}
		if from.Environment != "" {
			return nil, errFromVariable
		}
		if from.File != "" {
			mounts = append(mounts, engine.MountSpec{Type: "bind", Source: from.File, Target: target, ReadOnly: true})
		}
	}
	return mounts, nil
}
