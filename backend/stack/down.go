package stack

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"mcpops/backend/engine"
	"mcpops/backend/output"
)

// down goes by labels alone, so no hook in a file runs, and it works when the file is elsewhere.
func (j *job) down(ctx context.Context) (output.Result, error) {
	var names []string
	for _, c := range j.existing {
		names = append(names, c.Name)
	}
	notes := lostByDown(j.existing)
	plan := strings.Join(append([]string{"Removes its networks and containers (" + strings.Join(names, ", ") + "). Volumes stay."}, notes...), "\n")
	if j.DryRun {
		return j.dryResult(plan, j.existing)
	}
	e, err := j.permit(plan, j.existing)
	if err != nil {
		return output.Result{}, err
	}
	if err := j.execute(ctx, e, nil, "down"); err != nil {
		return output.Result{}, err
	}
	left, err := j.members(ctx)
	lines := []string{fmt.Sprintf("%s: %s is down: removed %d of %d containers. Its volumes stay.", j.target.Host.Name, j.Project, len(names)-len(left), len(names))}
	for _, c := range left {
		lines = append(lines, "Left by Compose: "+c.Name)
	}
	return output.Text(strings.Join(append(lines, notes...), "\n")), err
}

// lostByDown says what a later up does not bring back.
func lostByDown(members []*engine.Container) (notes []string) {
	open := false
	for _, c := range members {
		for _, m := range c.Mounts {
			if isAnonymous(m.Name) {
				notes = append(notes, fmt.Sprintf("%s of %s is the anonymous volume %s: a later up gets an empty one.", m.Destination, c.Name, m.Name))
			}
		}
		open = open || slices.ContainsFunc(c.Ports, func(p engine.Port) bool { return p.Public != 0 && everywhere(p.Address) })
	}
	if open {
		notes = append(notes, "A later up by this tool binds its ports to "+loopback+", unless the file gives them an address.")
	}
	return notes
}

// isAnonymous knows a volume by the name that the engine made up for it.
func isAnonymous(volume string) bool {
	return len(volume) == 64 && strings.Trim(volume, "0123456789abcdef") == ""
}
