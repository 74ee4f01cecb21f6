// Package images gets images onto an engine, and knows which of them a registry can give back.
package images

import (
	"context"
	"fmt"
	"time"

	"github.com/docker/go-units"

	"mcpops/backend/engine"
)

// Puller pulls to one engine.
type Puller struct {
	Engine *engine.Engine
	// Login, unless nil, returns the CLI's encoded login for an image.
	Login func(image string) (string, error)
	// Progress gets a short line, at most one a second.
	Progress func(string)
}

// Pulled is the outcome of a pull.
type Pulled struct {
	Traced
	// Before is the id that the name had, or "".
	Before string
}

// Changed reports whether the name now means another image.
func (p Pulled) Changed() bool { return p.ID != p.Before }

// Ensure returns an image, and pulls it only if the engine lacks it.
func (p Puller) Ensure(ctx context.Context, ref string) (engine.Image, error) {
	local, err := p.Engine.LocalImage(ctx, ref)
	if err != nil || local.ID != "" {
		return local, err
	}
	return p.fetch(ctx, ref)
}

// Pull takes the registry's current image. One that may be only on the engine stays.
func (p Puller) Pull(ctx context.Context, ref string) (Pulled, error) {
	local, err := p.Engine.LocalImage(ctx, ref)
	if err != nil {
		return Pulled{}, err
	}
	if local.ID != "" {
		traced, err := p.tracer().BeforePull(ctx, ref, local)
		if err != nil {
			return Pulled{}, err
		}
		if traced.OnlyHere() {
			p.Progress(traced.WhyKept(ref))
			return Pulled{traced, local.ID}, nil
		}
	}
	image, err := p.fetch(ctx, ref)
	return Pulled{Traced{image, Origin{Repositories: []string{engine.Repository(ref)}}}, local.ID}, err
}

func (p Puller) tracer() Tracer { return Tracer{Reader: p.Engine.Reader, Login: p.Login} }

func (p Puller) fetch(ctx context.Context, ref string) (engine.Image, error) {
	login, advice := p.tracer().login(ref)
	p.Progress("pulling " + ref)
	downloaded, reported := map[string]int64{}, time.Now()
	err := p.Engine.Pull(ctx, ref, login, func(event engine.PullEvent) {
		if event.Status == "Downloading" {
			downloaded[event.ID] = event.ProgressDetail.Current
		}
		if time.Since(reported) < time.Second {
			return
		}
		var total int64
		for _, size := range downloaded {
			total += size
		}
		reported = time.Now()
		p.Progress(fmt.Sprintf("pulling %s: %s so far", ref, units.HumanSize(float64(total))))
	})
	if err != nil {
		return engine.Image{}, fmt.Errorf("cannot pull %s: %w%s", ref, err, advice)
	}
	return p.Engine.Image(ctx, ref)
}
