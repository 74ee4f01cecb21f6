package engine

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/image"
	"github.com/docker/docker/api/types/registry"
	"github.com/docker/docker/client"
)

// Image is what the engine knows of one image.
type Image struct {
	ID     string
	Labels map[string]string
	// Digests mean one thing in the classic image store and another in containerd's: package images reads them.
	Digests []string
}

// HasID reports whether ref gives the image by its id, which a registry would take for a name.
func (i Image) HasID(ref string) bool {
	return strings.HasPrefix(strings.TrimPrefix(i.ID, "sha256:"), strings.TrimPrefix(ref, "sha256:"))
}

// Image returns the image that the engine takes ref to mean. The caller has checked that ref is a reference.
func (r *Reader) Image(ctx context.Context, ref string) (Image, error) {
	return read(ctx, r, func(api *client.Client) (Image, error) {
		found, err := api.ImageInspect(ctx, ref)
		details := Image{ID: found.ID, Digests: found.RepoDigests}
		if found.Config != nil {
			details.Labels = found.Config.Labels
		}
		return details, err
	})
}

// PullEvent is news of one layer, or of the whole pull.
type PullEvent struct {
	ID, Status     string
	ProgressDetail struct{ Current, Total int64 }
	Error          string
}

// Pull fetches an image. The login is encoded as the CLI does it, or is empty.
func (e *Engine) Pull(ctx context.Context, ref, login string, report func(PullEvent)) error {
	// Pulling twice does no harm, so it may be retried as a read is.
	_, err := read(ctx, e.Reader, func(api *client.Client) (none struct{}, _ error) {
		body, err := api.ImagePull(ctx, ref, image.PullOptions{RegistryAuth: login})
		if err != nil {
			return none, err
		}
		defer body.Close()
		for events := json.NewDecoder(body); ; {
			var event PullEvent
			switch err := events.Decode(&event); {
			case errors.Is(err, io.EOF):
				return none, nil
			case err != nil:
				return none, err
			case event.Error != "":
				return none, errors.New(event.Error)
			}
			report(event)
		}
	})
	return err
}

// FindInRegistry has the engine ask a registry for an image's manifest, and returns nil if it is there.
func (r *Reader) FindInRegistry(ctx context.Context, ref, login string) error {
	_, err := read(ctx, r, func(api *client.Client) (registry.DistributionInspect, error) {
		return api.DistributionInspect(ctx, ref, login)
	})
	return err
}

// Commit saves an idle container as the image ref, and returns its id. The image keeps the
// container's environment, and those of its labels that are not given here.
func (e *Engine) Commit(ctx context.Context, id, ref string, entrypoint []string, labels map[string]string) (imageID string, err error) {
	err = e.write(ctx, func(api *client.Client) error {
		saved, err := api.ContainerCommit(ctx, id, container.CommitOptions{Reference: ref, Config: &container.Config{Entrypoint: entrypoint, Labels: labels}})
		imageID = saved.ID
		return err
	})
	return imageID, err
}

// RemoveImage removes an image that no container uses, and leaves its parents.
func (e *Engine) RemoveImage(ctx context.Context, ref string) error {
	return e.write(ctx, func(api *client.Client) error {
		_, err := api.ImageRemove(ctx, ref, image.RemoveOptions{})
		return err
	})
}
