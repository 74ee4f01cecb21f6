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
	if dryRun {
		plan, err := previewPull(ctx, t, ref, local)
		if err != nil {
			return output.Result{}, err
		}
		return say("dry run, nothing changed. %s", plan)
	}
	e, err := t.Permit("pull " + ref)
	if err != nil {
		return output.Result{}, err
	}
	switch pulled, err := t.Puller(e).Pull(ctx, ref); {
	case err != nil:
		return output.Result{}, err
	case pulled.OnlyHere():
		return say("%s", pulled.WhyKept(ref))
	case pulled.Before == "":
		return say("pulled %s (%s), new on this host", ref, engine.ShortID(pulled.ID))
	case pulled.Changed():
		return say("pulled %s, which changed from %s to %s. Containers keep the old image until docker_update",
			ref, engine.ShortID(pulled.Before), engine.ShortID(pulled.ID))
	default:
		return say("%s is up to date (%s); nothing changed", ref, engine.ShortID(pulled.ID))
	}
}

func previewPull(ctx context.Context, t *gate.Target, ref string, local engine.Image) (string, error) {
	if local.ID == "" {
		return fmt.Sprintf("Would pull %s, which the host lacks", ref), nil
	}
	switch traced, err := t.Tracer().BeforePull(ctx, ref, local); {
	case err != nil:
		return "", err
	case traced.OnlyHere():
		return traced.WhyKept(ref), nil
	default:
		return fmt.Sprintf("Would pull %s, which is now %s", ref, engine.ShortID(local.ID)), nil
	}
}
