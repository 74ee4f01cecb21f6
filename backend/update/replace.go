package update

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"mcpops/backend/deploy"
	"mcpops/backend/engine"
	"mcpops/backend/images"
	"mcpops/backend/output"
)

// replace swaps the containers, and removes whichever is left over.
func (u *job) replace(ctx context.Context, e *engine.Engine, c *claim, image images.Traced) (output.Result, error) {
	j := &journal{
		Version: journalVersion, Endpoint: u.t.Host.Endpoint.ID(), Began: time.Now(), Name: u.old.Name, Token: strings.ToLower(rand.Text()[:6]),
		OldID: u.old.ID, RestartPolicy: u.old.RestartPolicy, WasRunning: u.old.State.Live(), StartedAt: u.old.State.StartedAt,
	}
	if err := c.save(j); err != nil {
		return output.Result{}, fmt.Errorf("no update is made without a record of the way back: %w", err)
	}
	outcome, failure := u.attempt(ctx, e, c, j, image.Image)
	if failure == nil {
		j.Proven = true
		failure = c.save(j)
	}
	if failure != nil {
		j.Proven = false
		return output.Result{}, u.undo(ctx, e, c, j, failure, outcome.Evidence)
	}
	result := u.report(image, outcome)
	if _, err := conclude(ctx, e, c, j); err != nil {
		result.Notes = append(result.Notes, "The old container could not be removed: "+err.Error())
	}
	return result, nil
}

// undo rolls a failed update back, and returns the error that tells of both.
func (u *job) undo(ctx context.Context, e *engine.Engine, c *claim, j *journal, failure error, evidence string) error {
	if ctx.Err() != nil {
		failure = errors.New("the call was cancelled")
	}
	u.t.Progress("rolling back")
	said, err := conclude(ctx, e, c, j)
	if err != nil {
		said = "the rollback is unfinished: " + err.Error()
		_, lost := errors.AsType[*engine.LinkError](failure)
		if _, stillLost := errors.AsType[*engine.LinkError](err); lost && stillLost {
			failure = errors.New("the connection was lost") // The rollback's error has the details.
		}
	} else {
		said += "."
	}
	if u.Image == u.old.Image {
		said += fmt.Sprintf(" %s still names the new image, so whatever recreates the container would take that.", u.Image)
	}
	return errors.New(strings.TrimSpace(fmt.Sprintf("%s was not updated to %s: %v; %s\n%s", j.Name, u.Image, failure, said, evidence)))
}

// attempt takes the steps of an update, up to the first that fails. At no point between two of them
// would a restart of the engine start both containers: it starts none that has never run, and the
// old one has lost its restart policy before the new one first runs.
func (u *job) attempt(ctx context.Context, e *engine.Engine, c *claim, j *journal, image engine.Image) (outcome deploy.Outcome, err error) {
	// The engine goes on with a request that is cancelled, and a rollback has to know its effect.
	uncancelled := context.WithoutCancel(ctx)
	var id string
	steps := []struct {
		needed bool
		what   string
		run    func() error
	}{
		{true, "creating the new container", func() (err error) { id, err = u.create(uncancelled, e, j, image); return err }},
		{true, "saving the way back", func() error { j.NewID = id; return c.save(j) }},
		{j.restarts(), "suspending the old container's restart policy", func() error { return e.SetRestartPolicy(uncancelled, j.OldID, "no") }},
		{j.WasRunning, "stopping the old container", func() error {
			j.Stopping = true
			if err := c.save(j); err != nil {
				return err
			}
			return e.Stop(uncancelled, j.OldID, nil)
		}},
		{true, "setting the old container aside", func() error { return e.Rename(uncancelled, j.OldID, j.oldName()) }},
		{true, "naming the new container", func() error { return e.Rename(uncancelled, id, j.Name) }},
		{j.WasRunning, "starting the new container", func() error { return e.Start(uncancelled, id) }},
		{j.WasRunning, "watching the new container", func() (err error) { outcome, err = deploy.Watch(ctx, u.t, id, u.Patience); return err }},
	}
	for _, step := range steps {
		if !step.needed {
			continue
		}
		if err := ctx.Err(); err != nil {
			return outcome, err
		}
		u.t.Progress("%s", step.what)
		if err := step.run(); err != nil {
			return outcome, fmt.Errorf("%s: %w", step.what, err)
		}
	}
	switch {
	case !j.WasRunning, outcome.Good():
		return outcome, nil
	case outcome.Fate == deploy.Starting:
		return outcome, fmt.Errorf("the new container %s (timeoutSeconds allows longer)", outcome.Summary)
	default:
		return outcome, errors.New("the new container " + outcome.Summary)
	}
}

// create makes the new container while the old one still runs.
func (u *job) create(ctx context.Context, e *engine.Engine, j *journal, image engine.Image) (string, error) {
	b, err := blueprintOf(u.old, engine.Field[engine.Object](u.oldImage, "Config"))
	if err != nil {
		return "", err
	}
	labels := map[string]string{}
	maps.Copy(labels, engine.Field[map[string]string](b.config, "Labels"))
	deploy.Disown(labels, image)
	b.config.Set("Labels", labels)
	allNetworks, err := e.CreatesInAllNetworks(ctx)
	if err != nil {
		return "", err
	}
	request, networks := b.request(u.Image, u.old.ImageID, image.ID, allNetworks)
	id, err := e.CreateFrom(ctx, j.newName(), request)
	if err != nil {
		return "", err
	}
	for name, endpoint := range networks {
		if err := e.Join(ctx, id, name, endpoint); err != nil {
			return "", fmt.Errorf("network %s: %w", name, err)
		}
	}
	// The claim holds on this machine only. Of two updates that get this far, at least one sees the other.
	list, err := e.Holders(ctx)
	if err != nil {
		return "", err
	}
	return id, noOtherUpdate(list, j.Name, j.newName())
}
