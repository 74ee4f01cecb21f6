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
	"mcpops/backend/output"
)

const filesWarning = "Its settings and volumes are kept; files that it wrote elsewhere are not."

func (u *job) describe(image engine.Image) string {
	if len(image.Digests) == 0 {
		return fmt.Sprintf("%s (%s, built locally, so not pulled)", u.Image, engine.ShortID(image.ID))
	}
	return fmt.Sprintf("%s (%s)", u.Image, engine.ShortID(image.ID))
}

func (u *job) before() string {
	return fmt.Sprintf("%s (%s)", u.old.Image, engine.ShortID(u.old.ImageID))
}

func (u *job) report(image engine.Image, outcome deploy.Outcome) output.Result {
	state := "was stopped and stays so, untried"
	if c := outcome.Container; c != nil {
		state = outcome.Summary
		if ports := containers.Ports(c.Ports); !slices.Equal(ports, containers.Ports(u.old.Ports)) && len(ports) > 0 {
			state += "; its ports are now " + strings.Join(ports, ", ")
		}
	}
	result := output.Textf("%s: updated %s from %s to %s; it %s.\nThe old image is kept, to go back to; that would not undo what the new one wrote to volumes.",
		u.t.Host.Name, u.old.Name, u.before(), u.describe(image), state)
	result.Notes = slices.Concat(u.composeNote(), u.notes)
	return result
}

func (u *job) composeNote() []string {
	if project := u.old.Labels[compose.ProjectLabel]; project != "" && u.Image != u.old.Image {
		return []string{fmt.Sprintf("Set the image in the Compose file of %s too, or the next up goes back to what that says.", project)}
	}
	return nil
}

// preview says what an update would do, without asking any registry.
func (u *job) preview(ctx context.Context) (output.Result, error) {
	source := "pull " + u.Image + " and, if it differs,"
	if local := u.local; local.ID != "" && (len(local.Digests) == 0 || isIDOf(u.Image, local)) {
		if local.ID == u.old.ImageID {
			return output.Textf("%s: would change nothing: %s already has %s", u.t.Host.Name, u.old.Name, u.describe(local)), nil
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
	result.Notes = slices.Concat(u.composeNote(), u.notes)
	return result, nil
}
