package deploy

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"mcpops/backend/engine"
	"mcpops/backend/policy"
)

func (r *Rules) mount(ctx context.Context, m engine.MountSpec) error {
	if m.Type == "tmpfs" {
		return nil
	}
	for mode := range strings.SplitSeq(m.Modes, ",") {
		if !slices.Contains([]string{"", "ro", "rw", "z", "Z", "nocopy", "cached", "delegated", "consistent", "private", "rprivate"}, mode) {
			return NotAllowed("the mount option %.100q", mode)
		}
	}
	if r.others == nil {
		var err error
		if r.others, err = r.Target.Reader.Holders(ctx); err != nil {
			return err
		}
	}
	switch m.Type {
	case "bind":
		return r.bind(m)
	case "volume":
		return r.volume(ctx, m)
	default:
		return NotAllowed("a mount of type %.100q", m.Type)
	}
}

func (r *Rules) volume(ctx context.Context, m engine.MountSpec) error {
	asked := engine.Backing{Driver: cmp.Or(m.Driver, "local"), Options: m.Options}
	if m.Source == "" {
		return r.backing(m, asked, false)
	}
	if !engine.IsName(m.Source) {
		return fmt.Errorf("%.200q is neither a volume's name nor an absolute path on the host", m.Source)
	}
	found, err := r.Target.Reader.VolumeBacking(ctx, m.Source)
	if engine.IsNotFound(err) {
		return r.backing(m, asked, false)
	} else if err != nil {
		return err
	}
	for key := range found.Labels {
		if strings.HasPrefix(key, ownLabels) {
			return policy.Refuse("the volume %s is protected by its label %s", m.Source, key)
		}
	}
	if len(asked.Options) > 0 && !maps.Equal(asked.Options, found.Options) {
		return fmt.Errorf("the volume %s exists with other options, which the engine would keep; give another name", m.Source)
	}
	for _, other := range r.others {
		if !other.HasVolume(m.Source) {
			continue
		}
		c, err := r.Target.Reader.Inspect(ctx, other.ID)
		if err == nil {
			err = r.Target.Shareable(c)
		}
		if err != nil && !engine.IsNotFound(err) {
			return fmt.Errorf("%w (it has the volume %s)", err, m.Source)
		}
	}
	return r.backing(m, found, true)
}

// backing checks what a volume is made of. The local driver hands its options to mount(2), so a
// volume can be any folder or disk. Network shares and other drivers are for the user to set up.
func (r *Rules) backing(m engine.MountSpec, b engine.Backing, exists bool) error {
	flags, kind := strings.Split(b.Options["o"], ","), b.Options["type"]
	switch {
	case b.Driver != "local":
		if exists && b.HostPath() == "" {
			return nil
		}
	case slices.Contains(flags, "bind") || slices.Contains(flags, "rbind"):
		m.Source = b.Options["device"]
		return r.bind(m)
	case kind == "" && b.Options["device"] == "", kind == "tmpfs", exists && slices.Contains([]string{"nfs", "nfs4", "cifs"}, kind):
		return nil
	}
	return NotAllowed("the volume %s, with driver %.50q and type %.50q,", cmp.Or(m.Source, "at "+m.Target), b.Driver, kind)
}
