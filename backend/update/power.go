package update

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"mcpops/backend/engine"
	"mcpops/backend/images"
	"mcpops/backend/policy"
)

// powerOf says what a container has of its host, or "".
func powerOf(ctx context.Context, r *engine.Reader, c *engine.Container) (string, error) {
	host := c.HostConfig()
	has := func(setting string) bool { return len(engine.Field[[]json.RawMessage](host, setting)) > 0 }
	loosens := func(option string) bool { return !strings.HasPrefix(option, "no-new-privileges") }
	switch i := c.Isolation; {
	case i.Privileged:
		return "is privileged", nil
	case len(i.Capabilities) > 0:
		return "has added capabilities", nil
	case len(i.Devices) > 0, has("DeviceRequests"), has("DeviceCgroupRules"):
		return "has devices of the host", nil
	// The host's network may have been given by its id.
	case len(i.Namespaces) > 0, slices.ContainsFunc(c.Networks, func(n engine.Network) bool { return n.Name == "host" }):
		return "shares a namespace", nil
	case slices.ContainsFunc(engine.Field[[]string](host, "SecurityOpt"), loosens):
		return "has its own security options", nil
	case has("VolumesFrom"):
		return "has another container's volumes", nil
	}
	for _, m := range c.Mounts {
		switch m.Type {
		case "bind", "npipe":
			return "mounts " + m.Source + " of the host", nil
		case "volume":
			backing, err := r.VolumeBacking(ctx, m.Name)
			if source := cmp.Or(backing.Options["device"], backing.HostPath()); err != nil || source != "" && source != "tmpfs" {
				return "mounts " + source + " through the volume " + m.Name, err
			}
		}
	}
	return "", nil
}

// refusePower keeps an update from handing any image what docker_run would not.
func (u *job) refusePower(why string) error {
	return policy.Refuse("%s %s, so it may only move to an image of its own repository, and %s. The user can recreate it by hand", u.old.Name, u.power, why)
}

// checkOrigin lets an image that no registry has take the place only of another that is known to be such.
func (u *job) checkOrigin(image images.Traced) error {
	switch old := images.Recorded(u.old.ImageID, engine.Field[[]string](u.oldImage, "RepoDigests")); {
	case u.power == "" || !image.OnlyHere():
		return nil
	case image.Doubt != nil:
		return u.refusePower(fmt.Sprintf("%s may have been built on the host under that name: %v", u.Image, image.Doubt))
	case !old.OnlyHere():
		return u.refusePower(u.Image + " was built on the host under that name")
	default:
		return nil
	}
}

func (u *job) sameRepository(ctx context.Context) bool {
	newName := u.Image
	if u.local.HasID(u.Image) {
		newName = ""
	}
	others := u.repositoriesOf(ctx, u.Image, u.oldName())
	return slices.ContainsFunc(u.repositoriesOf(ctx, u.old.Image, newName), func(own string) bool { return own != "" && slices.Contains(others, own) })
}

// repositoriesOf takes an image that is given by id to be of the repositories that are known to have had it.
func (u *job) repositoriesOf(ctx context.Context, ref, likely string) []string {
	image, err := u.t.Reader.LocalImage(ctx, ref)
	if err != nil || !image.HasID(ref) {
		return []string{engine.Repository(ref)}
	}
	traced, _ := u.t.Tracer().Trace(ctx, image, likely) // With no repositories, the update is refused.
	return traced.Repositories
}
