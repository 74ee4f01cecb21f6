package update

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"mcpops/backend/containers"
	"mcpops/backend/engine"
)

const volumesWarning = "A rollback does not undo what the new image wrote to volumes."

// find returns nil for a container that does not exist.
func find(ctx context.Context, r *engine.Reader, ref string) (*engine.Container, error) {
	c, err := r.Inspect(ctx, ref)
	// The engine takes a name that nothing has for the start of an id.
	if engine.IsNotFound(err) || err == nil && c.ID != ref && c.Name != ref {
		return nil, nil
	}
	return c, err
}

// pair returns the old and the new container, of which either may be nil.
func (j *journal) pair(ctx context.Context, r *engine.Reader) (old, fresh *engine.Container, err error) {
	if old, err = find(ctx, r, j.OldID); err == nil {
		fresh, err = find(ctx, r, cmp.Or(j.NewID, j.newName()))
	}
	return old, fresh, err
}

// conclude ends an update from whatever step it has reached, and says what it did. It goes by what
// the engine has, so it can itself be interrupted and repeated.
func conclude(ctx context.Context, e *engine.Engine, c *claim, j *journal) (said string, err error) {
	// Half a rollback is worse than a late one.
	ctx = context.WithoutCancel(ctx)
	old, fresh, err := j.pair(ctx, e.Reader)
	switch {
	case err != nil:
	case old == nil:
		said = "the old container is gone, so all was left as it is"
	case j.Proven && fresh != nil:
		said, err = "the new container had proved itself, so the old one was removed", e.Remove(ctx, old.ID, false, false)
	default:
		said, err = rollBack(ctx, e, j, old, fresh)
	}
	if err != nil {
		return "", fmt.Errorf("%w. Nothing is lost, and the next call on this host tries again. %s", err, j.byHand())
	}
	return said, c.forget()
}

func rollBack(ctx context.Context, e *engine.Engine, j *journal, old, fresh *engine.Container) (string, error) {
	holder, err := find(ctx, e.Reader, j.Name)
	if err != nil {
		return "", err
	}
	// The new one goes first, so that a restart of the engine never finds two to start.
	ran := fresh != nil && (fresh.State.Live() || !fresh.State.StartedAt.IsZero())
	if fresh != nil {
		if ran {
			// It has the user's data open, so it gets the time to close it.
			if err := e.Stop(ctx, fresh.ID, nil); err != nil {
				return "", err
			}
		}
		// Only volumes that its image added count as anonymous, and data may have moved to those.
		if err := e.Remove(ctx, fresh.ID, true, !ran); err != nil && !engine.IsNotFound(err) {
			return "", err
		}
	}
	if holder != nil && holder.ID != old.ID && holder.ID != j.NewID {
		return fmt.Sprintf("another container has taken the name %s, so the old one was left as %s", j.Name, old.Name), nil
	}
	if j.NewID == "" {
		return j.Name + " was not touched", nil
	}
	if err := restore(ctx, e, j, old); err != nil {
		return "", err
	}
	said := "rolled back: the old " + j.Name + " is in place"
	if now, err := e.Inspect(ctx, old.ID); err == nil {
		said += ", " + containers.State(now.State)
	}
	if ran {
		said += ". " + strings.TrimSuffix(volumesWarning, ".")
	}
	return said, nil
}

func restore(ctx context.Context, e *engine.Engine, j *journal, old *engine.Container) error {
	if old.Name == j.oldName() {
		if err := e.Rename(ctx, old.ID, j.Name); err != nil {
			return err
		}
	}
	// The engine may still be working on a stop that a dead process asked for.
	if j.Stopping && old.State.Live() && old.State.StartedAt.Equal(j.StartedAt) {
		if err := e.Stop(ctx, old.ID, nil); err != nil {
			return err
		}
	}
	if j.restarts() {
		if err := e.SetRestartPolicy(ctx, old.ID, j.RestartPolicy); err != nil {
			return err
		}
	}
	if j.WasRunning {
		return e.Start(ctx, old.ID)
	}
	return nil
}

// byHand gives the commands that conclude the update. One whose step was never reached fails, and does no harm.
func (j *journal) byHand() string {
	old := engine.ShortID(j.OldID)
	if j.Proven {
		return "By hand, on that host: docker rm " + old
	}
	steps := []string{"docker rm -f " + cmp.Or(engine.ShortID(j.NewID), j.newName())}
	if j.NewID != "" {
		steps = append(steps, "docker rename "+old+" "+j.Name)
		if j.restarts() {
			steps = append(steps, "docker update --restart "+j.RestartPolicy+" "+old)
		}
		if j.WasRunning {
			steps = append(steps, "docker start "+old)
		}
	}
	return "To roll back by hand, on that host: " + strings.Join(steps, "; ")
}
