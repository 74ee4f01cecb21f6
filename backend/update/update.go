// Package update moves a container to a new image, and puts the old container back if the new one fails.
package update

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"mcpops/backend/deploy"
	"mcpops/backend/engine"
	"mcpops/backend/gate"
	"mcpops/backend/images"
	"mcpops/backend/output"
)

// Options are what to update, and how.
type Options struct {
	Container string
	// Image is the container's own, unless set.
	Image    string
	Patience deploy.Patience
	DryRun   bool
}

// job is an update on its way.
type job struct {
	Options
	t   *gate.Target
	old *engine.Container
	// oldImage is the engine's record, read before a pull can take it away.
	oldImage engine.Object
	// local is what Image means on the host before any pull: the zero image if nothing.
	local engine.Image
	// power is what the old container has of its host, or "".
	power string
	// notes follow the result.
	notes []string
}

// Update replaces a container with one of the same settings on a new image.
func Update(ctx context.Context, t *gate.Target, o Options) (output.Result, error) {
	if result, found, err := resumeAsked(ctx, t, strings.TrimPrefix(o.Container, "/"), o.DryRun); found {
		return result, err
	}
	old, err := t.Container(ctx, o.Container)
	if err != nil {
		return output.Result{}, err
	}
	o.Image = cmp.Or(strings.TrimSpace(o.Image), old.Image)
	u := &job{Options: o, t: t, old: old}
	if err := u.check(ctx); err != nil {
		return output.Result{}, err
	}
	if o.DryRun {
		return u.preview(ctx)
	}
	e, err := t.PermitWith("update", strings.Join(append([]string{"It is recreated from " + o.Image + ". " + filesWarning}, u.notes...), "\n"), old)
	if err != nil {
		return output.Result{}, err
	}
	c, err := claimName(t, old.Name)
	if err != nil {
		return output.Result{}, err
	}
	defer c.release()
	if j, err := load(c.path); j != nil || err != nil {
		return output.Result{}, cmp.Or(err, fmt.Errorf("an update of %[1]s was interrupted; call again with container=%[1]s to conclude it", old.Name))
	}
	pulled, err := u.fetch(ctx, e)
	if err != nil {
		return output.Result{}, fmt.Errorf("%w; %s was not touched", err, old.Name)
	}
	if pulled.ID == old.ImageID {
		result := output.Textf("%s: %s already has %s; nothing was changed", t.Host.Name, old.Name, u.describe(pulled))
		result.Notes = u.doubtNote(pulled)
		return result, nil
	}
	if err := u.checkAgain(ctx, pulled); err != nil {
		return output.Result{}, err
	}
	return u.replace(ctx, e, c, pulled)
}

func (u *job) fetch(ctx context.Context, e *engine.Engine) (images.Traced, error) {
	if u.local.HasID(u.Image) {
		return u.traceLocal(ctx)
	}
	pulled, err := u.t.Puller(e).Pull(ctx, u.Image)
	return pulled.Traced, err
}

// traceLocal finds the origin of the image that the host already has.
func (u *job) traceLocal(ctx context.Context) (images.Traced, error) {
	if u.local.HasID(u.Image) {
		return u.t.Tracer().Trace(ctx, u.local, u.oldName())
	}
	return u.t.Tracer().BeforePull(ctx, u.Image, u.local)
}

// oldName is the name that the old container gave for its image, or "" if it gave an id.
func (u *job) oldName() string {
	if (engine.Image{ID: u.old.ImageID}).HasID(u.old.Image) {
		return ""
	}
	return u.old.Image
}

// check makes every refusal that does not need the new image.
func (u *job) check(ctx context.Context) (err error) {
	if err := cmp.Or(u.t.Unprotected(u.old), replaceable(u.old)); err != nil {
		return err
	}
	if u.local, err = u.t.Reader.LocalImage(ctx, u.Image); err != nil {
		return err
	}
	if u.power, err = powerOf(ctx, u.t.Reader, u.old); err != nil {
		return err
	}
	if u.power != "" && u.Image != u.old.Image && !u.sameRepository(ctx) {
		return u.refusePower(u.Image + " is not known to be")
	}
	if u.oldImage, err = u.t.Reader.ImageRecord(ctx, u.old.ImageID); engine.IsNotFound(err) {
		return fmt.Errorf("the image that %s was made from is gone, so its own settings cannot be told from that image's; recreate it with docker_run or docker_compose", u.old.Name)
	} else if err != nil {
		return err
	}
	all, err := u.t.Reader.Holders(ctx)
	if err = cmp.Or(err, noOtherUpdate(all, u.old.Name, "")); err != nil {
		return err
	}
	return u.checkDependents(ctx, all)
}

// checkAgain judges the new image, and reads the container anew: a pull can take minutes.
func (u *job) checkAgain(ctx context.Context, image images.Traced) error {
	if err := u.checkOrigin(image); err != nil {
		return err
	}
	arch, err := u.t.Reader.ImageArch(ctx, image.ID)
	if err = cmp.Or(err, deploy.CheckImage(u.Image, image.Image)); err != nil {
		return err
	}
	if before := u.oldArch(); before != "" && arch != "" && arch != before {
		return fmt.Errorf("%s runs an image for %s and %s is for %s; recreate it with the platform that it needs", u.old.Name, before, u.Image, arch)
	}
	now, err := u.t.Container(ctx, u.old.ID)
	if err != nil {
		return err
	}
	if now.Name != u.old.Name {
		return errors.New(u.old.Name + " was renamed meanwhile; call again")
	}
	u.old = now
	return replaceable(now)
}

// oldArch asks the container first: in the containerd store an image can hold several architectures, and gives the host's.
func (u *job) oldArch() string {
	var record struct {
		ImageManifestDescriptor struct{ Platform struct{ Architecture string } }
	}
	_ = json.Unmarshal(u.old.Raw, &record) // The Engine client has decoded it before.
	return cmp.Or(record.ImageManifestDescriptor.Platform.Architecture, engine.Field[string](u.oldImage, "Architecture"))
}
