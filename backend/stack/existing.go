package stack

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"mcpops/backend/compose"
	"mcpops/backend/containers"
	"mcpops/backend/deploy"
	"mcpops/backend/engine"
)

// admit fits the model to what the host has, and checks it. The notes say where it now differs from the file.
func (j *job) admit(ctx context.Context) (rules *deploy.Rules, notes []string, err error) {
	spared, err := j.spareProtected()
	if err != nil {
		return nil, nil, err
	}
	narrowed, err := j.narrowPorts()
	if err = cmp.Or(err, j.model.edit("networks", j.spareNetworks)); err != nil {
		return nil, nil, err
	}
	if rules, err = j.check(ctx); err != nil {
		return nil, nil, err
	}
	for _, c := range j.inModel(j.existing) {
		if err := cmp.Or(j.keepsFiles(c), j.keepsValues(ctx, c)); err != nil {
			return nil, nil, err
		}
	}
	return rules, slices.Concat(spared, narrowed, j.model.openPorts()), nil
}

// spareProtected takes protected services out of the model, so that a protected database does not
// stand in the way of what depends on it. It refuses if such a service is what the call is about.
func (j *job) spareProtected() (notes []string, _ error) {
	refusals := map[string]error{}
	for _, c := range j.inModel(j.existing) {
		if err := j.target.Unprotected(c); err != nil {
			refusals[c.Labels[compose.ServiceLabel]] = err
			notes = append(notes, fmt.Sprintf("%s is protected, so its service is left as it is: %s.", c.Name, containers.State(c.State)))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(refusals)) {
		if slices.Contains(j.Services, name) || len(refusals) == len(j.model.Services) {
			return nil, refusals[name]
		}
		for _, other := range j.model.names() {
			if refusals[other] == nil && j.model.Services[other].borrows(name) {
				return nil, fmt.Errorf("%w (service %s has its namespace or volumes, or a link to it)", refusals[name], other)
			}
		}
	}
	return notes, j.model.edit("services", func(services map[string]engine.Object) {
		for name := range refusals {
			delete(services, name)
			for _, s := range services {
				if needs := engine.Field[engine.Object](s, "depends_on"); needs[name] != nil {
					delete(needs, name)
					s.Set("depends_on", needs)
				}
			}
		}
	})
}

// spareNetworks has Compose take the networks of protected containers as they are. To change one,
// it would stop the other services, and then fail to remove it.
func (j *job) spareNetworks(networks map[string]engine.Object) {
	for key, n := range j.model.Networks {
		if slices.ContainsFunc(j.existing, func(c *engine.Container) bool {
			return j.target.Unprotected(c) != nil && slices.ContainsFunc(c.Networks, func(its engine.Network) bool { return its.Name == n.Name })
		}) {
			networks[key] = engine.Object{"name": networks[key]["name"]}
			networks[key].Set("external", true)
		}
	}
}

// borrows reports whether Compose needs the other service's container to create this one's.
func (s *service) borrows(other string) bool {
	return slices.Contains([]string{s.NetworkMode, s.Pid, s.Ipc}, "service:"+other) ||
		slices.ContainsFunc(slices.Concat(s.VolumesFrom, s.Links), func(ref string) bool { return strings.HasPrefix(ref+":", other+":") })
}

// keepsFiles refuses to recreate a container without one of the files that it was made from, such as an override.
func (j *job) keepsFiles(c *engine.Container) error {
	if j.File == "" || c.Labels[compose.FolderLabel] != j.source.folder {
		return nil
	}
	for _, file := range slices.Concat(splitList(c.Labels[compose.FilesLabel]), splitList(c.Labels[compose.EnvFilesLabel])) {
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && !slices.Contains(j.source.files, file) {
			return fmt.Errorf("%s was made with %s, and would lose its settings; give project=%s and no file to use the same files, or down first to change them", c.Name, file, j.Project)
		}
	}
	return nil
}
