package containers

import (
	"context"
	"fmt"

	"mcpops/backend/gate"
	"mcpops/backend/output"
)

// Remove removes one container; with force even a running one, with volumes its anonymous volumes too.
func Remove(ctx context.Context, t *gate.Target, ref string, force, volumes bool) (output.Result, error) {
	c, err := t.Container(ctx, ref)
	if err != nil {
		return output.Result{}, err
	}
	action, also := "remove", ""
	if force && c.State.Live() {
		action = "kill and remove"
	}
	if volumes {
		action, also = action+", with its anonymous volumes,", " and its anonymous volumes"
	}
	// Protection is the better answer, and nobody should be asked about what cannot be done.
	if err := t.Unprotected(c); err != nil {
		return output.Result{}, err
	}
	if !force && c.State.Live() {
		return output.Result{}, fmt.Errorf("%s is %s; stop it first, or pass force=true to kill it", c.Name, c.State.Status)
	}
	e, err := t.Permit(action, c)
	if err != nil {
		return output.Result{}, err
	}
	if err := e.Remove(ctx, c.ID, force, volumes); err != nil {
		return output.Result{}, fmt.Errorf("could not remove %s: %w", c.Name, err)
	}
	return output.Textf("%s: removed %s%s", t.Host.Name, c.Name, also), nil
}
