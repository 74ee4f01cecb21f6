// Package images gets images onto an engine.
package images

import (
	"context"
	"fmt"
	"slices"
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
	engine.Image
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

// Pull takes the registry's current image. One that was built on the engine stays, and one that
// was renamed there is refused: a registry's image of the same name may be anyone's.
func (p Puller) Pull(ctx context.Context, ref string) (Pulled, error) {
	local, err := p.Engine.LocalImage(ctx, ref)
	if err != nil {
		return Pulled{}, err
	}
	if local.ID != "" && len(local.Digests) == 0 {
		p.Progress(ref + " did not come from a registry, so it stays as it is")
		return Pulled{local, local.ID}, nil
	}
	own := engine.Repository(ref)
	if local.ID != "" && own != "" && !slices.ContainsFunc(local.Digests, func(d string) bool { return engine.Repository(d) == own }) {
		return Pulled{}, fmt.Errorf("%s came from %s and was given that name on this host, so a registry's image of that name may be anyone's; "+
			"use its original name, or the user can remove this one with `docker rmi` first", ref, engine.Repository(local.Digests[0]))
	}
	image, err := p.fetch(ctx, ref)
	return Pulled{image, local.ID}, err
}

func (p Puller) fetch(ctx context.Context, ref string) (engine.Image, error) {
	var login, advice string
	if p.Login != nil {
		var err error
		// A locked keychain must not stand in the way of a public image.
		if login, err = p.Login(ref); err != nil {
			advice = fmt.Sprintf(" (your login could not be read: %v)", err)
		}
	}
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
