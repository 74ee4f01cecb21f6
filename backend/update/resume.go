package update

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"mcpops/backend/engine"
	"mcpops/backend/gate"
	"mcpops/backend/output"
	"mcpops/backend/policy"
)

// Tool is the name under which a resumed update is audited.
const Tool = "docker_update"

// reliedOnAfter is the age from which a new container that still runs is not removed unasked: people have come to rely on it.
const reliedOnAfter = time.Hour

// Resume deals with the updates on a host whose process has died, and returns a note on each. It
// concludes those that the policy lets it, if the call may act, and says how to conclude the others.
func Resume(ctx context.Context, t *gate.Target, mayAct func() bool) (notes []string) {
	for _, j := range journals(t) {
		if note := resume(ctx, t, j.Name, mayAct); note != "" {
			notes = append(notes, note)
		}
	}
	return notes
}

func resume(ctx context.Context, t *gate.Target, name string, mayAct func() bool) string {
	c, err := claimName(t, name)
	if errors.Is(err, errBusy) {
		return ""
	} else if err != nil {
		return fmt.Sprintf("%s: an update of %s is unfinished: %v", t.Host.Name, name, err)
	}
	defer c.release()
	j, _ := load(c.path) // It was read a moment ago, and may have ended since.
	if j == nil {
		return ""
	}
	note := interrupted(t, name)
	old, fresh, err := j.pair(ctx, t.Reader)
	switch {
	case err != nil:
		return note + ". " + j.byHand()
	case old == nil, fresh == nil && j.isBack(old):
		// The user has settled it, or only the journal was left.
		_ = c.forget()
		return ""
	case !mayAct(), t.Host.Access < policy.Full, t.Unprotected(j.asItWas(old)) != nil:
		return note + ", and this call may not conclude it. " + j.byHand()
	case t.Host.Confirm:
		return fmt.Sprintf("%s. Call %s on it, which asks the user and concludes it. %s", note, Tool, j.byHand())
	case !j.Proven && fresh != nil && fresh.State.Live() && time.Since(j.Began) > reliedOnAfter:
		return fmt.Sprintf("%s long ago, and the new container is running. To keep it, remove %s; to roll back, call %s on %s.", note, old.Name, Tool, name)
	}
	reply := t.Aside(ctx, Tool, map[string]string{"container": name, "resumed": "after an interruption"}, func(t *gate.Target) (output.Result, error) {
		return finish(ctx, t, c, j, old)
	})
	if reply.IsError {
		return note + ", and could not be concluded: " + reply.Text
	}
	return reply.Text
}

func interrupted(t *gate.Target, name string) string {
	return fmt.Sprintf("%s: an update of %s was interrupted", t.Host.Name, name)
}

// isBack reports whether the old container is as it was before the update.
func (j *journal) isBack(old *engine.Container) bool {
	beingStopped := j.Stopping && old.State.StartedAt.Equal(j.StartedAt)
	return j.NewID == "" || old.Name == j.Name && old.RestartPolicy == j.RestartPolicy && old.State.Live() == j.WasRunning && !beingStopped
}

// asItWas returns the old container under its own name, which is the one that protect patterns speak of.
func (j *journal) asItWas(old *engine.Container) *engine.Container {
	named := *old
	named.Name = j.Name
	return &named
}

// finish concludes an interrupted update, as a change of its own.
func finish(ctx context.Context, t *gate.Target, c *claim, j *journal, old *engine.Container) (output.Result, error) {
	action := "roll back the interrupted update of"
	if j.Proven {
		action = "remove what an interrupted update has left of the old"
	}
	e, err := t.Permit(action, j.asItWas(old))
	if err != nil {
		return output.Result{}, err
	}
	said, err := conclude(ctx, e, c, j)
	return output.Textf("%s; %s.", interrupted(t, j.Name), said), err
}

// resumeAsked concludes the interrupted update of a container that the caller has named, if there is one.
func resumeAsked(ctx context.Context, t *gate.Target, name string, dryRun bool) (result output.Result, found bool, err error) {
	if !slices.ContainsFunc(journals(t), func(j *journal) bool { return j.Name == name }) {
		return result, false, nil
	}
	c, err := claimName(t, name)
	if err != nil {
		return result, true, err
	}
	defer c.release()
	j, err := load(c.path)
	if j == nil {
		return result, err != nil, err
	}
	if dryRun {
		return output.Textf("%s: would conclude the interrupted update of %s, and do no more", t.Host.Name, name), true, nil
	}
	// The note that asked for this call would contradict its result.
	t.DropNotes(interrupted(t, name))
	old, err := t.Container(ctx, j.OldID)
	if err == nil {
		result, err = finish(ctx, t, c, j, old)
	}
	result.Notes = append(result.Notes, "No new update was made; call again for one.")
	return result, true, err
}
