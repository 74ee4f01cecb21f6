package deploy

import (
	"context"
	"fmt"

	"mcpops/backend/engine"
	"mcpops/backend/gate"
	"mcpops/backend/output"
)

// Pull takes an image from its registry, and says whether that changed anything.
func Pull(ctx context.Context, t *gate.Target, ref string, dryRun bool) (output.Result, error) {
	local, err := t.Reader.LocalImage(ctx, ref)
	if err != nil {
		return output.Result{}, err
	}
	say := func(format string, args ...any) (output.Result, error) {
		return output.Textf("%s: %s", t.Host.Name, fmt.Sprintf(format, args...)), nil
	}
	switch {
	case dryRun && local.ID == "":
		return say("dry run, nothing changed. Would pull %s, which the host lacks", ref)
	case local.ID != "" && len(local.Digests) == 0:
		return say("%s did not come from a registry, so it stays as it is (%s)", ref, engine.ShortID(local.ID))
	case dryRun:
		return say("dry run, nothing changed. Would pull %s, which is now %s", ref, engine.ShortID(local.ID))
	}
	e, err := t.Permit("pull " + ref)
	if err != nil {
		return output.Result{}, err
	}
	switch pulled, err := t.Puller(e).Pull(ctx, ref); {
	case err != nil:
		return output.Result{}, err
	case pulled.Before == "":
		return say("pulled %s (%s), new on this host", ref, engine.ShortID(pulled.ID))
	case pulled.Changed():
		return say("pulled %s, which changed from %s to %s. Containers keep the old image until docker_update",
			ref, engine.ShortID(pulled.Before), engine.ShortID(pulled.ID))
	default:
		return say("%s is up to date (%s); nothing changed", ref, engine.ShortID(pulled.ID))
	}
}
