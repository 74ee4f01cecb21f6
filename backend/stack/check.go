package stack

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/distribution/reference"

	"mcpops/backend/compose"
	"mcpops/backend/config"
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
	var build map[string]json.RawMessage
	_ = json.Unmarshal(m.keys[service]["build"], &build) // Most services have none.
	return cmp.Or(only(m.keys[service], serviceKeys, "services."+service), only(build, buildKeys, "services."+service+".build"))
}

func only(given map[string]json.RawMessage, allowed, where string) error {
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
	if len(j.model.unset) > 0 {
		return nil, fmt.Errorf("no value for %s, and none is taken from the user's environment; they can put it in the project's .env file, if only as NAME=",
			strings.Join(j.model.unset, ", "))
	}
	return rules, nil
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
		from := m.Secrets[g.Source]
		if i >= len(s.Secrets) {
			from = m.Configs[g.Source]
		}
		if from.Environment != "" {
			return nil, errFromVariable
		}
		if from.File != "" {
			mounts = append(mounts, engine.MountSpec{Type: "bind", Source: from.File, ReadOnly: true})
		}
	}
	return mounts, nil
}

// checkBuild keeps a build to the project's folder, and off the host's network.
func (j *job) checkBuild(service string) error {
	b := j.model.Services[service].Build
	if b == nil {
		return nil
	}
	if err := j.checkTags(append([]string{j.model.image(service)}, b.Tags...)); err != nil {
		return err
	}
	if !slices.Contains([]string{"", "default", "none"}, b.Network) {
		return deploy.NotAllowed("a build on the network %q", b.Network)
	}
	if slices.ContainsFunc(b.CacheFrom, func(from string) bool { return strings.Contains(from, "=") }) {
		return deploy.NotAllowed("a cache_from other than an image's name")
	}
	paths := []string{b.Context, b.Dockerfile}
	if !filepath.IsAbs(b.Dockerfile) {
		paths[1] = b.Context + string(filepath.Separator) + b.Dockerfile
	}
	for _, from := range b.Contexts {
		if !strings.HasPrefix(from, "docker-image://") && !strings.HasPrefix(from, "service:") {
			paths = append(paths, from)
		}
	}
	for _, g := range b.Secrets {
		if j.model.Secrets[g.Source].File == "" {
			return errFromVariable
		}
		paths = append(paths, j.model.Secrets[g.Source].File)
	}
	for _, path := range paths {
		// Builders parse these as lists and templates, in which a path could become another.
		if strings.ContainsAny(path, `,"$%`) {
			return fmt.Errorf(`the path %q of a build must have none of , " $ %%`, path)
		}
		if err := j.source.holds(path); err != nil {
			return err
		}
	}
	return deploy.CheckLabels(b.Labels)
}

// checkTags keeps a build from taking the place of an image that hosted servers run, with the user's credentials.
func (j *job) checkTags(tags []string) error {
	full := func(ref string) string {
		if named, err := reference.ParseDockerRef(ref); err == nil {
			return named.String()
		}
		return ref
	}
	hosted := []string{full(config.DefaultImage)}
	for _, server := range j.target.Policy().Config.Servers {
		hosted = append(hosted, full(server.WithDefaults().Image))
	}
	for _, tag := range tags {
		if slices.Contains(hosted, full(tag)) || strings.HasPrefix(tag, "localhost/mcpops-") {
			return policy.Refuse("hosted MCP servers run from %s, so a build may not replace it; give the image another name", tag)
		}
	}
	return nil
}
