package update

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"mcpops/backend/compose"
	"mcpops/backend/containers"
	"mcpops/backend/deploy"
	"mcpops/backend/engine"
	"mcpops/backend/images"
	"mcpops/backend/output"
)

const filesWarning = "Its settings and volumes are kept; files that it wrote elsewhere are not."

func (u *job) describe(image images.Traced) string {
	switch id := engine.ShortID(image.ID); {
	case image.Doubt != nil:
		return fmt.Sprintf("%s (%s, maybe built locally, so not pulled)", u.Image, id)
	case image.OnlyHere():
		return fmt.Sprintf("%s (%s, built locally, so not pulled)", u.Image, id)
	default:
		return fmt.Sprintf("%s (%s)", u.Image, id)
	}
}

// doubtNote keeps a registry that could not be asked from passing for one that has nothing newer.
func (u *job) doubtNote(image images.Traced) []string {
	if image.Doubt == nil || image.HasID(u.Image) {
		return nil
	}
	return []string{image.WhyKept(u.Image) + "."}
}

func (u *job) before() string {
	return fmt.Sprintf("%s (%s)", u.old.Image, engine.ShortID(u.old.ImageID))
}

func (u *job) report(image images.Traced, outcome deploy.Outcome) output.Result {
	state := "was stopped and stays so, untried"
	if c := outcome.Container; c != nil {
		state = outcome.Summary
		if ports := containers.Ports(c.Ports); !slices.Equal(ports, containers.Ports(u.old.Ports)) && len(ports) > 0 {
			state += "; its ports are now " + strings.Join(ports, ", ")
		}
	}
	result := output.Textf("%s: updated %s from %s to %s; it %s.\nThe old image is kept, to go back to; that would not undo what the new one wrote to volumes.",
		u.t.Host.Name, u.old.Name, u.before(), u.describe(image), state)
	result.Notes = slices.Concat(u.doubtNote(image), u.composeNote(), u.notes)
	return result
}

func (u *job) composeNote() []string {
	if project := u.old.Labels[compose.ProjectLabel]; project != "" && u.Image != u.old.Image {
		return []string{fmt.Sprintf("Set the image in the Compose file of %s too, or the next up goes back to what that says.", project)}
	}
	return nil
}

// preview says what an update would do, without pulling.
func (u *job) preview(ctx context.Context) (_ output.Result, err error) {
	var local images.Traced
	if u.local.ID != "" {
		if local, err = u.traceLocal(ctx); err != nil {
			return output.Result{}, err
		}
	}
	source := "pull " + u.Image + " and, if it differs,"
	if local.ID != "" && (local.OnlyHere() || local.HasID(u.Image)) {
		if local.ID == u.old.ImageID {
			result := output.Textf("%s: would change nothing: %s already has %s", u.t.Host.Name, u.old.Name, u.describe(local))
			result.Notes = u.doubtNote(local)
			return result, nil
		}
		if err := u.checkAgain(ctx, local); err != nil {
			return output.Result{}, err
		}
		source = "take " + u.describe(local) + " and"
	}
	then := "It would stay stopped."
	if u.old.State.Live() {
		then = "If the new one fails, the old one is put back. " + volumesWarning
	}
	result := output.Textf("%s: would %s recreate %s, now on %s. %s\n%s", u.t.Host.Name, source, u.old.Name, u.before(), filesWarning, then)
	result.Notes = slices.Concat(u.doubtNote(local), u.composeNote(), u.notes)
	return result, nil
}
