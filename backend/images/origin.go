package images

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"mcpops/backend/engine"
)

// registryPatience bounds all that registries are asked about one image. A host with no way out may never get an answer.
const registryPatience = 20 * time.Second

var errUnrecorded = errors.New("the containerd image store does not say where an image came from")

// Origin is what is known of where an image came from.
type Origin struct {
	// Repositories are known to have had the image.
	Repositories []string
	// Doubt, unless nil, says why an image without Repositories may still have come from a registry.
	Doubt error
}

// OnlyHere reports whether the host's copy may be the only one, which nothing must then replace.
func (o Origin) OnlyHere() bool { return len(o.Repositories) == 0 }

// Recorded reads an image's origin from its digests, and asks no registry. The classic store keeps
// a digest for each repository that it pulled the image from or pushed it to. The containerd store
// makes one up from the id for each name of every image, which proves nothing.
func Recorded(id string, digests []string) (o Origin) {
	for _, digest := range digests {
		if strings.HasSuffix(digest, "@"+id) {
			return Origin{Doubt: errUnrecorded}
		}
		o.Repositories = append(o.Repositories, engine.Repository(digest))
	}
	return o
}

// Traced is an image with its origin.
type Traced struct {
	engine.Image
	Origin
}

// Tracer finds out where the images of one engine came from. It changes nothing.
type Tracer struct {
	Reader *engine.Reader
	// Login, unless nil, returns the CLI's encoded login for an image.
	Login func(image string) (string, error)
}

// Trace finds an image's origin. Where the store keeps no record, registries are asked whether they
// have this very image: that of the likely name first, then those of the image's own names.
func (t Tracer) Trace(ctx context.Context, image engine.Image, likely string) (Traced, error) {
	traced := Traced{image, Recorded(image.ID, image.Digests)}
	if len(image.Digests) == 0 {
		// In the containerd store too, an image with no name has no digest.
		info, err := t.Reader.Info(ctx)
		if err != nil {
			return Traced{}, err
		}
		if info.ContainerdStore {
			traced.Doubt = errUnrecorded
		}
	}
	if traced.Doubt != nil {
		traced.Origin = t.ask(ctx, image, append([]string{likely}, image.Digests...))
	}
	return traced, ctx.Err()
}

// ask stops at the first repository that has the image, whose id in the containerd store is the digest of its manifest.
func (t Tracer) ask(ctx context.Context, image engine.Image, names []string) Origin {
	ctx, cancel := context.WithTimeout(ctx, registryPatience)
	defer cancel()
	var asked []string
	var doubt error
	for _, name := range names {
		repository := engine.Repository(name)
		if repository == "" || image.HasID(name) || slices.Contains(asked, repository) {
			continue
		}
		asked = append(asked, repository)
		login, advice := t.login(repository)
		err := t.Reader.FindInRegistry(ctx, repository+"@"+image.ID, login)
		if err == nil {
			return Origin{Repositories: []string{repository}}
		}
		// A registry's errors come one to a line.
		answer := strings.Join(strings.Fields(err.Error()), " ")
		doubt = cmp.Or(doubt, fmt.Errorf("%w, and its registry did not confirm having this one: %.300s%s", errUnrecorded, answer, advice))
	}
	return Origin{Doubt: cmp.Or(doubt, errUnrecorded)}
}

// BeforePull traces the image that ref means on the host, and refuses one that was renamed there:
// a registry's image of the same name may be anyone's.
func (t Tracer) BeforePull(ctx context.Context, ref string, local engine.Image) (Traced, error) {
	traced, err := t.Trace(ctx, local, ref)
	if own := engine.Repository(ref); err == nil && own != "" && !traced.OnlyHere() && !slices.Contains(traced.Repositories, own) {
		return Traced{}, fmt.Errorf("%s came from %s and was given that name on this host, so a registry's image of that name may be anyone's; "+
			"use its original name, or the user can remove this one with `docker rmi` first", ref, traced.Repositories[0])
	}
	return traced, err
}

// login gives advice to append to a failure, not an error: a locked keychain must not stand in the way of a public image.
func (t Tracer) login(ref string) (login, advice string) {
	if t.Login == nil {
		return "", ""
	}
	login, err := t.Login(ref)
	if err != nil {
		advice = fmt.Sprintf(" (your login could not be read: %v)", err)
	}
	return login, advice
}

// WhyKept says why an image that may be only here is not pulled.
func (t Traced) WhyKept(ref string) string {
	if t.Doubt == nil {
		return fmt.Sprintf("%s did not come from a registry, so it stays as it is (%s)", ref, engine.ShortID(t.ID))
	}
	return fmt.Sprintf("%s may have been built locally, so it stays as it is (%s): %v. If it was not, the user can run `docker pull`", ref, engine.ShortID(t.ID), t.Doubt)
}
