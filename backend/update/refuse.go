package update

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/distribution/reference"

	"mcpops/backend/containers"
	"mcpops/backend/deploy"
	"mcpops/backend/engine"
	"mcpops/backend/gate"
	"mcpops/backend/policy"
)

// ties are the settings that reach beyond a container.
type ties struct {
	Links, VolumesFrom, SecurityOpt, DeviceCgroupRules []string
	DeviceRequests                                     []json.RawMessage
}

func tiesOf(c *engine.Container) ties {
	var record struct{ HostConfig ties }
	_ = json.Unmarshal(c.Raw, &record) // The Engine client has decoded it before.
	return record.HostConfig
}

// replaceable refuses a container that cannot be replaced, or could not be put back.
func replaceable(c *engine.Container) error {
	switch {
	case c.AutoRemove:
		return fmt.Errorf("%s was run with --rm, so stopping it would delete it and leave no way back; run it again without --rm", c.Name)
	case c.Labels["com.docker.swarm.task.id"] != "":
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

// undisputed refuses while another update of that name, say from another machine, has containers.
func undisputed(list []engine.Summary, name, own string) error {
	for _, c := range list {
		if c.Name != own && (strings.HasPrefix(c.Name, name+oldMark) || strings.HasPrefix(c.Name, name+newMark)) {
			return fmt.Errorf("another update of %s is under way, or has left %s behind; wait for it, or remove that container if it is not needed", name, c.Name)
		}
	}
	return nil
}

// independent refuses a container that others hold on to in a way that its replacement would not inherit.
func independent(ctx context.Context, t *gate.Target, c *engine.Container, list []engine.Summary) error {
	others, err := containers.Details(ctx, t, list)
	if err != nil {
		return err
	}
	byID := func(ref string) bool {
		isName := slices.ContainsFunc(list, func(s engine.Summary) bool { return s.Name == ref })
		return ref != "" && !isName && strings.HasPrefix(c.ID, ref)
	}
	for _, other := range others {
		use, tied := "", tiesOf(other)
		for _, kind := range []string{"ipc", "pid", "network"} {
			if ref, ok := strings.CutPrefix(other.Isolation.Namespaces[kind], "container:"); ok && (strings.TrimPrefix(ref, "/") == c.Name || byID(ref)) {
				use = "shares the " + kind + " namespace of"
			}
		}
		for _, from := range tied.VolumesFrom {
			if ref, _, _ := strings.Cut(from, ":"); byID(ref) {
				use = "takes its volumes from"
			}
		}
		if slices.ContainsFunc(tied.Links, func(link string) bool { return strings.HasPrefix(link, "/"+c.Name+":") }) {
			use = "has a legacy link to"
		}
		if use != "" {
			return fmt.Errorf("%s %s %s, and would lose that; recreate the two together, as docker_compose does", other.Name, use, c.Name)
		}
	}
	return nil
}

// powerOf says what a container has of its host, or "".
func powerOf(ctx context.Context, t *gate.Target, c *engine.Container) (string, error) {
	tied := tiesOf(c)
	loosens := func(option string) bool { return !strings.HasPrefix(option, "no-new-privileges") }
	switch i := c.Isolation; {
	case i.Privileged:
		return "is privileged", nil
	case len(i.Capabilities) > 0:
		return "has added capabilities", nil
	case len(i.Devices)+len(tied.DeviceRequests)+len(tied.DeviceCgroupRules) > 0:
		return "has devices of the host", nil
	case len(i.Namespaces) > 0:
		return "shares a namespace", nil
	case slices.ContainsFunc(tied.SecurityOpt, loosens):
		return "has its own security options", nil
	case len(tied.VolumesFrom) > 0:
		return "has another container's volumes", nil
	}
	for _, m := range c.Mounts {
		if m.Type == "bind" || m.Type == "npipe" {
			return "mounts " + m.Source + " of the host", nil
		}
		if m.Type == "volume" {
			if device, err := t.Reader.VolumeDevice(ctx, m.Name); err != nil || device != "" && device != "tmpfs" {
				return "mounts " + device + " through the volume " + m.Name, err
			}
		}
	}
	return "", nil
}

// refusePower keeps an update from handing any image what docker_run would not.
func refusePower(c *engine.Container, power, why string) error {
	return policy.Refuse("%s %s, so it may only move to an image of its own repository, and %s. The user can recreate it by hand", c.Name, power, why)
}

// sameRepository takes an image that is given by id to be of the repositories that it was pulled from.
func sameRepository(ctx context.Context, t *gate.Target, a, b string) bool {
	of := func(ref string) (repositories []string) {
		names := []string{ref}
		if image, err := deploy.LocalImage(ctx, t, ref); err == nil && isIDOf(ref, image) {
			names = image.Digests
		}
		for _, name := range names {
			repositories = append(repositories, repositoryOf(name))
		}
		return repositories
	}
	others := of(b)
	return slices.ContainsFunc(of(a), func(own string) bool { return own != "" && slices.Contains(others, own) })
}

// repositoryOf returns "" for an image's id.
func repositoryOf(ref string) string {
	parsed, _ := reference.ParseAnyReference(ref) // What does not parse has no name.
	if named, ok := parsed.(reference.Named); ok && !strings.HasPrefix(ref, "sha256:") {
		return named.Name()
	}
	return ""
}

// Lenders returns the names or ids of the containers whose namespaces, volumes or links a container uses.
func Lenders(c *engine.Container) (refs []string) {
	tied := tiesOf(c)
	for _, use := range slices.Concat(tied.VolumesFrom, tied.Links) {
		ref, _, _ := strings.Cut(use, ":")
		refs = append(refs, strings.TrimPrefix(ref, "/"))
	}
	for _, mode := range c.Isolation.Namespaces {
		if ref, ok := strings.CutPrefix(mode, "container:"); ok {
			refs = append(refs, strings.TrimPrefix(ref, "/"))
		}
	}
	return refs
}
