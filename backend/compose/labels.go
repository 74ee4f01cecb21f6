// Package compose knows what Docker Compose records on the containers that it makes.
package compose

import (
	"slices"
	"strings"

	"mcpops/backend/engine"
)

// Compose's labels.
const (
	LabelPrefix = "com.docker.compose."

	ProjectLabel = LabelPrefix + "project"
	ServiceLabel = LabelPrefix + "service"
	// FolderLabel, FilesLabel and EnvFilesLabel hold paths on the machine that ran Compose. Commas separate the files.
	FolderLabel   = ProjectLabel + ".working_dir"
	FilesLabel    = ProjectLabel + ".config_files"
	EnvFilesLabel = ProjectLabel + ".environment_file"
	// ImageLabel holds an image's id, by which Compose tells that a container is out of date.
	ImageLabel = LabelPrefix + "image"

	oneOffLabel    = LabelPrefix + "oneoff"
	dependsOnLabel = LabelPrefix + "depends_on"
)

// What a service can ask of one that it depends on, beyond having started.
const (
	Healthy   = "service_healthy"
	Completed = "service_completed_successfully"
)

// Dependency is an entry of a service's depends_on.
type Dependency struct{ Service, Condition string }

// OneOff reports whether `docker compose run` made the container, for one command.
func OneOff(c *engine.Container) bool { return strings.EqualFold(c.Labels[oneOffLabel], "true") }

// Dependencies returns what a container's service depends on.
func Dependencies(c *engine.Container) []Dependency {
	var dependencies []Dependency
	for entry := range strings.SplitSeq(c.Labels[dependsOnLabel], ",") {
		service, rest, _ := strings.Cut(entry, ":")
		condition, _, _ := strings.Cut(rest, ":")
		if service != "" {
			dependencies = append(dependencies, Dependency{service, condition})
		}
	}
	return dependencies
}

// Waves groups a project's containers so that each comes after those that it depends on.
func Waves(containers []*engine.Container) [][]*engine.Container {
	var waves [][]*engine.Container
	for len(containers) > 0 {
		pending := map[string]bool{}
		for _, c := range containers {
			pending[c.Labels[ServiceLabel]] = true
		}
		var ready, later []*engine.Container
		for _, c := range containers {
			if slices.ContainsFunc(Dependencies(c), func(d Dependency) bool { return pending[d.Service] }) {
				later = append(later, c)
			} else {
				ready = append(ready, c)
			}
		}
		// Compose refuses a cycle, but labels can be written by hand.
		if len(ready) == 0 {
			ready, later = later, nil
		}
		waves, containers = append(waves, ready), later
	}
	return waves
}
