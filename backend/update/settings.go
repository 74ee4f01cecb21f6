package update

import (
	"encoding/json"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"mcpops/backend/compose"
	"mcpops/backend/engine"
)

// blueprint is what a user asked of a container, in the API's own form.
type blueprint struct {
	config, host engine.Object
	// networks has each endpoint by its network's name.
	networks map[string]engine.Object
}

// blueprintOf undoes what the engine added as it created a container from an image with those defaults.
func blueprintOf(c *engine.Container, defaults engine.Object) (blueprint, error) {
	var record struct {
		Config, HostConfig engine.Object
		NetworkSettings    struct{ Networks map[string]engine.Object }
	}
	err := json.Unmarshal(c.Raw, &record)
	if err != nil {
		return blueprint{}, err
	}
	b := blueprint{record.Config, record.HostConfig, record.NetworkSettings.Networks}
	b.config.Set("Env", ownEnv(c.Env, engine.Field[[]string](defaults, "Env")))
	b.dropLabels(engine.Field[map[string]string](defaults, "Labels"))
	b.dropCommand(defaults)
	dropEqual(b.config, defaults, "User", "WorkingDir", "StopSignal")
	b.dropHealthcheck(engine.Field[engine.Object](defaults, "Healthcheck"))
	b.dropKeys("ExposedPorts", defaults, engine.Field[engine.Object](b.host, "PortBindings"))
	b.dropKeys("Volumes", defaults, nil)
	b.keepVolumes(c.Mounts)
	b.dropGenerated(c)
	return b, nil
}

// request returns the request that creates the container from another image, and the networks to
// join afterwards. Those are none where the engine takes all at once, since joining can lose a MAC address.
func (b blueprint) request(ref, oldID, newID string, allNetworks bool) (request engine.Object, others map[string]engine.Object) {
	request, others = maps.Clone(b.config), maps.Clone(b.networks)
	request.Set("Image", ref)
	request.Set("HostConfig", b.host)
	if labels := engine.Field[map[string]string](request, "Labels"); labels[compose.ImageLabel] == oldID {
		labels[compose.ImageLabel] = newID
		request.Set("Labels", labels)
	}
	if allNetworks {
		request.Set("NetworkingConfig", map[string]map[string]engine.Object{"EndpointsConfig": others})
		return request, nil
	}
	if first := b.firstNetwork(); others[first] != nil {
		request.Set("NetworkingConfig", map[string]map[string]engine.Object{"EndpointsConfig": {first: others[first]}})
		delete(others, first)
	}
	return request, others
}

// ownEnv returns the variables that the user set. The engine puts those first and appends the
// image's others in order, so even one that was set to its default value mostly shows.
func ownEnv(env, defaults []string) []string {
	own := env
	for n := range env {
		if slices.Equal(env[n:], unsetBy(env[:n], defaults)) {
			own = env[:n]
			break
		}
	}
	// Nobody sets PATH to what it is. A tool that recreated the container has copied all of the image's variables.
	isDefault := func(variable string) bool { return slices.Contains(defaults, variable) }
	if slices.ContainsFunc(own, func(v string) bool { return nameOf(v) == "PATH" && isDefault(v) }) {
		return slices.DeleteFunc(slices.Clone(env), isDefault)
	}
	return own
}

// unsetBy returns the defaults that own does not override.
func unsetBy(own, defaults []string) []string {
	return slices.DeleteFunc(slices.Clone(defaults), func(d string) bool {
		return slices.ContainsFunc(own, func(v string) bool { return nameOf(v) == nameOf(d) })
	})
}

func nameOf(variable string) string {
	name, _, _ := strings.Cut(variable, "=")
	return name
}

func (b blueprint) dropLabels(defaults map[string]string) {
	labels := engine.Field[map[string]string](b.config, "Labels")
	maps.DeleteFunc(labels, func(key, value string) bool {
		// An image that Compose built has the project's labels too.
		standard, inherited := defaults[key]
		return inherited && value == standard && !strings.HasPrefix(key, compose.LabelPrefix)
	})
	b.config.Set("Labels", labels)
}

func (b blueprint) dropCommand(defaults engine.Object) {
	entrypoint, standard := engine.Field[[]string](b.config, "Entrypoint"), engine.Field[[]string](defaults, "Entrypoint")
	command, standardCommand := engine.Field[[]string](b.config, "Cmd"), engine.Field[[]string](defaults, "Cmd")
	switch same := slices.Equal(entrypoint, standard); {
	case entrypoint == nil && !same:
		// The engine stores --entrypoint "" as none, which would mean the image's.
		b.config.Set("Entrypoint", []string{""})
		return
	case len(entrypoint) > 0 && (!same || len(command) == 0 && len(standardCommand) > 0):
		// With an entrypoint of the user's, the command was never the image's.
		return
	case same:
		delete(b.config, "Entrypoint")
	}
	if slices.Equal(command, standardCommand) {
		delete(b.config, "Cmd")
	}
}

// dropHealthcheck goes field by field, as the engine merges it.
func (b blueprint) dropHealthcheck(defaults engine.Object) {
	check := engine.Field[engine.Object](b.config, "Healthcheck")
	dropEqual(check, defaults, slices.Collect(maps.Keys(check))...)
	if b.config.Set("Healthcheck", check); len(check) == 0 {
		delete(b.config, "Healthcheck")
	}
}

func dropEqual(own, defaults engine.Object, keys ...string) {
	for _, key := range keys {
		if reflect.DeepEqual(engine.Field[any](own, key), engine.Field[any](defaults, key)) {
			delete(own, key)
		}
	}
}

// dropKeys takes the image's members out of a set, unless they are needed.
func (b blueprint) dropKeys(set string, defaults, needed engine.Object) {
	members := engine.Field[engine.Object](b.config, set)
	for key := range engine.Field[engine.Object](defaults, set) {
		if needed[key] == nil {
			delete(members, key)
		}
	}
	b.config.Set(set, members)
}

// keepVolumes mounts by name each volume that the settings do not name, or it would be made anew, empty.
func (b blueprint) keepVolumes(mounted []engine.Mount) {
	binds, mounts := engine.Field[[]string](b.host, "Binds"), engine.Field[[]engine.Object](b.host, "Mounts")
	tmpfs := engine.Field[engine.Object](b.host, "Tmpfs")
	for _, m := range mounted {
		named := slices.ContainsFunc(binds, func(bind string) bool { return strings.HasPrefix(bind, m.Name+":") }) ||
			slices.ContainsFunc(mounts, func(o engine.Object) bool { return engine.Field[string](o, "Source") == m.Name })
		if m.Type != "volume" || named || tmpfs[m.Destination] != nil {
			continue
		}
		here := func(target string) bool { return path.Clean(target) == path.Clean(m.Destination) }
		binds = slices.DeleteFunc(binds, here)
		i := slices.IndexFunc(mounts, func(o engine.Object) bool { return here(engine.Field[string](o, "Target")) })
		if i < 0 {
			i, mounts = len(mounts), append(mounts, engine.Object{})
			mounts[i].Set("Type", m.Type)
			mounts[i].Set("Target", m.Destination)
			mounts[i].Set("ReadOnly", m.ReadOnly)
		}
		mounts[i].Set("Source", m.Name)
		b.host.Set("Binds", binds)
		b.host.Set("Mounts", mounts)
	}
}
