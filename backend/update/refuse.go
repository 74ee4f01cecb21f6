package update

import (
	"fmt"
	"strings"

	"mcpops/backend/engine"
)

// replaceable refuses a container that cannot be replaced, or could not be put back.
func replaceable(c *engine.Container) error {
	switch {
	case c.AutoRemove:
		return fmt.Errorf("%s was run with --rm, so stopping it would delete it and leave no way back; run it again without --rm", c.Name)
	case c.IsSwarmTask():
		return fmt.Errorf("%s is a swarm task; the user can update its service with: docker service update --image", c.Name)
	case c.State.Status == "paused":
		return fmt.Errorf("%s is paused; unpause or stop it first", c.Name)
	case c.State.Status == "dead", c.State.Status == "removing":
		return fmt.Errorf("%s is %s, so it could not be put back", c.Name, c.State.Status)
	case SetAside(c.Name):
		return fmt.Errorf("%s is part of an unfinished update; update the container under its own name", c.Name)
	}
	return nil
}

// noOtherUpdate refuses while another update of that name, say from another machine, has containers. Own is this update's.
func noOtherUpdate(list []engine.Holder, name, own string) error {
	for _, c := range list {
		if c.Name != own && (strings.HasPrefix(c.Name, name+oldMark) || strings.HasPrefix(c.Name, name+newMark)) {
			return fmt.Errorf("another update of %s is under way, or has left %s behind; wait for it, or remove that container if it is not needed", name, c.Name)
		}
	}
	return nil
}
