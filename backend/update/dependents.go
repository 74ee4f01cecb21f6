package update

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"mcpops/backend/containers"
	"mcpops/backend/engine"
)

// stuckAfter is how long another container's record is waited for. The engine gives none while a container hangs in a start or stop.
const stuckAfter = 5 * time.Second

// checkDependents refuses a container that others are tied to in a way that its replacement would not inherit.
//
// The list shows links and shared networks. Other ties take an inspect, but only of the containers that
// are younger than this one, since the engine resolves a tie as it creates a container.
func (u *job) checkDependents(ctx context.Context, all []engine.Holder) error {
	var younger []engine.Holder
	for _, other := range all {
		if other.ID == u.old.ID {
			if len(other.LinkedFrom) > 0 {
				return u.checkTie(other.LinkedFrom[0], engine.NewTie(engine.LinkTie, u.old.Name), all)
			}
			continue
		}
		if ref, shared := strings.CutPrefix(other.NetworkMode, "container:"); shared {
			if err := u.checkTie(other.Name, engine.NewTie("network", ref), all); err != nil {
				return err
			}
		}
		if other.Created.Unix() >= u.old.Created.Unix() {
			younger = append(younger, other)
		}
	}
	ties, stuck, err := tiesOf(ctx, u.t.Reader, younger)
	if err != nil {
		return err
	}
	for i, other := range younger {
		for _, tie := range ties[i] {
			if err := u.checkTie(other.Name, tie, all); err != nil {
				return err
			}
		}
	}
	if len(stuck) > 0 {
		u.notes = append(u.notes, fmt.Sprintf("Not checked for a share in the processes, IPC or volumes of %s, as the engine does not answer for them: %s.",
			u.old.Name, strings.Join(stuck, ", ")))
	}
	return nil
}

// tiesOf returns the ties of each container, and the names of those that the engine does not answer for.
func tiesOf(ctx context.Context, r *engine.Reader, list []engine.Holder) (ties [][]engine.Tie, stuck []string, err error) {
	ties, stuck = make([][]engine.Tie, len(list)), make([]string, len(list))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(containers.Parallel)
	errStuck := errors.New("stuck")
	for i, listed := range list {
		group.Go(func() error {
			ctx, cancel := context.WithTimeoutCause(ctx, stuckAfter, errStuck)
			defer cancel()
			switch c, err := r.Inspect(ctx, listed.ID); {
			case err == nil:
				ties[i] = c.Ties()
			case errors.Is(context.Cause(ctx), errStuck):
				stuck[i] = listed.Name
			case !engine.IsNotFound(err):
				return err
			}
			return nil
		})
	}
	err = group.Wait()
	return ties, slices.DeleteFunc(stuck, func(name string) bool { return name == "" }), err
}

// checkTie refuses another container's tie, if it leads to the old container and the update would break it.
func (u *job) checkTie(other string, tie engine.Tie, all []engine.Holder) error {
	byName := tie.To == u.old.Name
	byID := tie.To != "" && strings.HasPrefix(u.old.ID, tie.To) && !slices.ContainsFunc(all, func(c engine.Holder) bool { return c.Name == tie.To })
	use := "shares the " + tie.Kind + " namespace of"
	switch {
	// The new container takes over both the name and the volumes.
	case !byID && (!byName || tie.Kind == engine.VolumesTie):
		return nil
	case tie.Kind == engine.VolumesTie:
		use = "takes its volumes from"
	case tie.Kind == engine.LinkTie:
		use = "has a legacy link to"
	}
	return fmt.Errorf("%s %s %s, and would lose that; recreate the two together, as docker_compose does", other, use, u.old.Name)
}
