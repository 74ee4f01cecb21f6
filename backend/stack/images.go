package stack

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/distribution/reference"

	"mcpops/backend/config"
	"mcpops/backend/deploy"
	"mcpops/backend/engine"
	"mcpops/backend/output"
	"mcpops/backend/policy"
)

// images pulls or builds, and says which images that changed.
func (j *job) images(ctx context.Context) (output.Result, error) {
	var refs []string
	for _, name := range j.model.names() {
		s := j.model.Services[name]
		// Compose runs a provider's program for more than up.
		if err := j.model.checkKeys(name); err != nil {
			return output.Result{}, err
		}
		if err := j.checkBuild(name); err != nil {
			return output.Result{}, fmt.Errorf("service %s: %w", name, err)
		}
		if (s.Build != nil) == (j.Action == "build") {
			refs = append(refs, j.model.image(name))
		}
	}
	if len(refs) == 0 {
		return output.Textf("%s: %s has nothing to %s", j.target.Host.Name, j.Project, j.Action), nil
	}
	// A blank where the user's shell has a value would give another image under the same name.
	if err := j.model.checkVariables(); err != nil && j.Action == "build" {
		return output.Result{}, err
	}
	before := j.imageIDs(ctx, refs)
	plan := strings.Join(slices.Sorted(maps.Keys(before)), "\n")
	if j.DryRun {
		return j.dryResult(plan, nil)
	}
	e, err := j.permit(plan, nil)
	if err != nil {
		return output.Result{}, err
	}
	args := []string{j.Action}
	if j.Action == "pull" {
		args = append(args, "--ignore-buildable")
	}
	if err := j.execute(ctx, e, j.model.text, args...); err != nil {
		return output.Result{}, err
	}
	after := j.imageIDs(ctx, refs)
	lines := []string{fmt.Sprintf("%s: compose %s for %s is done; containers keep their images until up", j.target.Host.Name, j.Action, j.Project)}
	for _, ref := range slices.Sorted(maps.Keys(after)) {
		if after[ref] == before[ref] {
			lines = append(lines, ref+" is unchanged")
		} else {
			lines = append(lines, ref+" is now "+engine.ShortID(after[ref]))
		}
	}
	return output.Text(strings.Join(lines, "\n")), nil
}

// imageIDs has "" for an image that the host lacks.
func (j *job) imageIDs(ctx context.Context, refs []string) map[string]string {
	ids := map[string]string{}
	for _, ref := range refs {
		image, _ := j.target.Reader.LocalImage(ctx, ref) // Compose says what is wrong with a name or the host.
		ids[ref] = image.ID
	}
	return ids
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
