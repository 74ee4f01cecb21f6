package sandbox

import (
	"context"
	"fmt"
	"strconv"

	"mcpops/backend/config"
	"mcpops/backend/engine"
	"mcpops/backend/images"
)

// The labels of an image that holds an installed package. A hosted server may need it, and its base, though no container does.
const (
	// PackageLabel is NAME@VERSION.
	PackageLabel = "mcpops.package"
	// BaseLabel is the id of the image that the package was installed on.
	BaseLabel = "mcpops.base"

	registryLabel = "mcpops.registry" // the mirror that it came from
	nodeLabel     = "mcpops.node"     // a newer Node that one of its dependencies asks for
)

// Image is what a server runs from.
type Image struct {
	// ID changes whenever the image or the installed package does.
	ID string
	// Package is NAME@VERSION, if an npm package was installed.
	Package string

	prefersNode int
}

func newImage(id string, labels map[string]string) Image {
	major, _ := strconv.Atoi(labels[nodeLabel])
	return Image{ID: id, Package: labels[PackageLabel], prefersNode: major}
}

// Pull takes the newest image and package that a server's definition allows. Progress gets short lines.
func (r *Runtime) Pull(ctx context.Context, s config.Server, progress func(string)) (Image, error) {
	at, err := r.place(s.Host)
	if err != nil {
		return Image{}, err
	}
	return r.prepare(ctx, at, s, true, progress)
}

func (r *Runtime) puller(at place, progress func(string)) images.Puller {
	return images.Puller{Engine: at.Engine, Login: r.source.Login, Progress: progress}
}

// prepare pulls a server's image and installs its package, if the host lacks them. With pull, it looks for newer ones.
func (r *Runtime) prepare(ctx context.Context, at place, s config.Server, pull bool, progress func(string)) (Image, error) {
	puller := r.puller(at, progress)
	if pull {
		if _, err := puller.Pull(ctx, s.Image); err != nil {
			return Image{}, err
		}
	}
	p, isPackage := findPackage(s)
	if !isPackage {
		image, err := puller.Ensure(ctx, s.Image)
		return Image{ID: image.ID}, err
	}
	if err := r.owner.identify(); err != nil {
		return Image{}, err
	}
	return r.preparePackage(ctx, at, s, p, pull, puller)
}

// preparePackage installs a package unless the host has it already, and with pull in any case.
func (r *Runtime) preparePackage(ctx context.Context, at place, s config.Server, p npmPackage, pull bool, puller images.Puller) (Image, error) {
	job := installation{at: at, npmPackage: p, ref: r.owner.packageRef(at.host.Name, at.config, s, p), progress: puller.Progress}
	if !pull {
		if image, err := firstImage(ctx, at, job.ref, sharedRef(at.config, s, p)); err != nil || image.ID != "" {
			return newImage(image.ID, image.Labels), err
		}
	}
	if err := r.owner.enter(at.host.Name); err != nil {
		return Image{}, err
	}
	turn, err := r.owner.state.AwaitClaim(ctx, r.owner.turnFile("install", job.ref))
	if err != nil {
		return Image{}, err
	}
	defer turn.Release()
	// Another process may have installed it in the meantime.
	if job.old, err = firstImage(ctx, at, job.ref); err != nil || job.old.ID != "" && !pull {
		return newImage(job.old.ID, job.old.Labels), err
	}
	base, err := puller.Ensure(ctx, s.Image)
	if err != nil {
		return Image{}, err
	}
	job.base = base.ID
	image, err := r.install(ctx, job)
	if err != nil {
		return Image{}, fmt.Errorf("cannot install %s@%s: %w", p.Name, p.Version, err)
	}
	return image, nil
}

// firstImage returns the first of some images that the host has, or the zero image.
func firstImage(ctx context.Context, at place, refs ...string) (engine.Image, error) {
	for _, ref := range refs {
		if image, err := at.Image(ctx, ref); !engine.IsNotFound(err) {
			return image, err
		}
	}
	return engine.Image{}, nil
}
