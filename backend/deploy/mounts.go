package deploy

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/docker/cli/opts"

	"mcpops/backend/engine"
)

// parseMounts brings -v, --tmpfs and --mount into one form, so that the rules see them alike.
func (o *options) parseMounts() error {
	for _, text := range o.volumes {
		m, err := parseVolume(text)
		if err != nil {
			return err
		}
		o.Mounts = append(o.Mounts, m)
	}
	for _, text := range o.tmpfs {
		target, modes, _ := strings.Cut(text, ":")
		o.Mounts = append(o.Mounts, engine.MountSpec{Type: "tmpfs", Target: target, Modes: modes})
	}
	for _, text := range o.mounts {
		m, err := parseMount(text)
		if err != nil {
			return err
		}
		o.Mounts = append(o.Mounts, m)
	}
	return nil
}

// parseVolume reads a value of -v. The CLI's own parser is internal to it, and drops the modes that the rules must see.
func parseVolume(text string) (engine.MountSpec, error) {
	m := engine.MountSpec{Type: "volume", Target: text}
	if source, rest, ok := strings.Cut(text, ":"); ok {
		m.Source = source
		m.Target, m.Modes, _ = strings.Cut(rest, ":")
		m.ReadOnly = slices.Contains(strings.Split(m.Modes, ","), "ro")
	}
	if !strings.HasPrefix(m.Target, "/") {
		return m, fmt.Errorf("the volume %.200q must be [SOURCE:]/PATH[:ro]; for anything else, give --mount in options", text)
	}
	if strings.HasPrefix(m.Source, "/") {
		m.Type = "bind"
	}
	return m, nil
}

// parseMount reads a value of --mount.
func parseMount(text string) (engine.MountSpec, error) {
	var parsed opts.MountOpt
	if err := parsed.Set(text); err != nil {
		return engine.MountSpec{}, fmt.Errorf("--mount: %w", err)
	}
	long := parsed.Value()[0]
	m := engine.MountSpec{Long: true, Type: string(long.Type), Source: long.Source, Target: long.Target, ReadOnly: long.ReadOnly}
	v := long.VolumeOptions
	if long.BindOptions != nil || long.TmpfsOptions != nil || v != nil && (v.NoCopy || v.Subpath != "" || len(v.Labels) > 0) {
		return m, errors.New("--mount takes only type, source, target, readonly, volume-driver and volume-opt")
	}
	if v != nil && v.DriverConfig != nil {
		m.Driver, m.Options = v.DriverConfig.Name, v.DriverConfig.Options
	}
	return m, nil
}
