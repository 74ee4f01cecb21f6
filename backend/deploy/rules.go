// Package deploy creates containers, and holds the rules for what a new container may be given.
package deploy

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"mcpops/backend/compose"
	"mcpops/backend/engine"
	"mcpops/backend/gate"
	"mcpops/backend/policy"
)

// ownLabels starts the labels by which MCP Ops knows what is protected or hosted.
const ownLabels = "mcpops."

// Rules decide what the new containers of one call may be given. They cover all that an
// [engine.Spec] can say; what it cannot say, a front end refuses with [NotAllowed].
type Rules struct {
	Target *gate.Target
	// Project is the Compose project that the containers belong to, and Folder its folder on the host, if it has one.
	Project string
	Folder  policy.Folder

	// others is every container on the host, once a mount has needed them.
	others []engine.Holder
	// unseen holds the binds that only the engine can look at, by their allowed folder.
	unseen map[policy.Folder][]string
}

// NotAllowed is the refusal of something that no setting allows.
func NotAllowed(format string, args ...any) error {
	return policy.Refuse("%s is not allowed: it could reach beyond the container. If it is needed, the user can run this themselves", fmt.Sprintf(format, args...))
}

// Check refuses a spec that breaks a rule. It changes nothing, and leaves some binds to [Rules.CheckOnHost].
func (r *Rules) Check(ctx context.Context, s *engine.Spec) error {
	if err := CheckLabels(s.Labels); err != nil {
		return err
	}
	for _, option := range s.SecurityOptions {
		if !slices.Contains([]string{"no-new-privileges", "no-new-privileges:true", "no-new-privileges=true"}, option) {
			return NotAllowed("the security option %.100q", option)
		}
	}
	// The others have the engine itself open a file or a socket that the caller names.
	if !slices.Contains([]string{"", "json-file", "local", "journald", "none"}, s.LogDriver) {
		return NotAllowed("the log driver %.100q", s.LogDriver)
	}
	for _, kind := range slices.Sorted(maps.Keys(s.Namespaces)) {
		if err := r.namespace(ctx, kind, s.Namespaces[kind]); err != nil {
			return err
		}
	}
	for _, from := range s.VolumesFrom {
		name, _, _ := strings.Cut(from, ":")
		if err := r.share(ctx, name, true); err != nil {
			return err
		}
	}
	for _, m := range s.Mounts {
		if err := r.mount(ctx, m); err != nil {
			return err
		}
	}
	return nil
}

// CheckLabels refuses the labels by which we and Compose recognise what is ours.
func CheckLabels(labels map[string]string) error {
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if lower := strings.ToLower(key); strings.HasPrefix(lower, ownLabels) || strings.HasPrefix(lower, compose.LabelPrefix) {
			return policy.Refuse("the label %.100s is reserved for MCP Ops or Compose; leave it out", key)
		}
	}
	return nil
}

// CheckImage refuses an image whose labels, which its containers inherit, would make them pass for ours.
func CheckImage(ref string, image engine.Image) error {
	for _, key := range slices.Sorted(maps.Keys(image.Labels)) {
		if strings.HasPrefix(key, ownLabels) && key != policy.ProtectLabel {
			return policy.Refuse("%s has the label %.100s, which is reserved for MCP Ops", ref, key)
		}
	}
	return nil
}

// Disown blanks the labels of an image that Compose built, which would make a container pass for a part of that project.
func Disown(labels map[string]string, image engine.Image) {
	for key := range image.Labels {
		if _, own := labels[key]; !own && strings.HasPrefix(key, compose.LabelPrefix) {
			labels[key] = ""
		}
	}
}

func (r *Rules) namespace(ctx context.Context, kind, mode string) error {
	switch other, shared := strings.CutPrefix(mode, "container:"); {
	case mode == "":
		return nil
	case mode == "host":
		return NotAllowed("the host's %s namespace", kind)
	case shared && slices.Contains([]string{"network", "pid", "ipc"}, kind):
		// Its processes show its mounts, through /proc.
		return r.share(ctx, other, kind == "pid")
	case kind == "network":
		return r.Network(ctx, mode, false)
	case slices.Contains([]string{"private", "shareable", "none"}, mode):
		return nil
	default:
		return NotAllowed("the %s mode %.100q", kind, mode)
	}
}

// Network refuses the host's network under any name, and one that is missing unless it is about to be created.
func (r *Rules) Network(ctx context.Context, ref string, toCreate bool) error {
	if slices.Contains([]string{"default", "bridge", "none"}, ref) {
		return nil
	}
	if !engine.IsName(ref) {
		return fmt.Errorf("%.100q is not a network's name or id", ref)
	}
	network, err := r.Target.Reader.NetworkBacking(ctx, ref)
	switch {
	case engine.IsNotFound(err) && toCreate:
		return nil
	case err != nil:
		return err
	case network.Driver == "host":
		return NotAllowed("the host's network namespace")
	}
	return nil
}

// share checks a container that the new one is to share something with.
func (r *Rules) share(ctx context.Context, ref string, itsMounts bool) error {
	c, err := r.Target.Container(ctx, ref)
	if err != nil {
		return err
	}
	if err := r.Target.Shareable(c); err != nil {
		return err
	}
	for _, mode := range c.Isolation.Namespaces {
		if third, ok := strings.CutPrefix(mode, "container:"); ok {
			return policy.Refuse("%s is itself in a namespace of %s; name that container", c.Name, engine.ShortID(third))
		}
	}
	if !itsMounts {
		return nil
	}
	for _, m := range c.Mounts {
		spec := engine.MountSpec{Type: m.Type, Source: m.Source, Target: m.Destination, ReadOnly: m.ReadOnly}
		if m.Type == "volume" {
			spec.Source = m.Name
		}
		if err := r.mount(ctx, spec); err != nil {
			return fmt.Errorf("%w (a mount of %s)", err, c.Name)
		}
	}
	return nil
}
