package servers

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"mcpops/backend/config"
	"mcpops/backend/secrets"
)

// Change is a new definition, or an edit of one. What is nil stays as it is, and a zero value restores the default.
type Change struct {
	Description *string `json:"description"`
	Disabled    *bool   `json:"disabled"`
	// Tools replaces the allow-list. An empty list offers every tool.
	Tools []string `json:"tools"`

	Host       *string  `json:"host"`
	Image      *string  `json:"image"`
	Entrypoint *string  `json:"entrypoint"`
	Command    []string `json:"command"`

	Transport   *string `json:"transport"`
	Port        *int    `json:"port"`
	Path        *string `json:"path"`
	KeepRunning *bool   `json:"keepRunning"`
	URL         *string `json:"url"`

	// Env and Headers are NAME=VALUE, and leave other names alone. EnvRm and HeadersRm are names.
	Env       []string `json:"env"`
	EnvRm     []string `json:"envRm"`
	Headers   []string `json:"headers"`
	HeadersRm []string `json:"headersRm"`

	Mounts  []string `json:"mounts"`
	Network *string  `json:"network"`
	User    *string  `json:"user"`
	Memory  *string  `json:"memory"`
	CPUs    *float64 `json:"cpus"`
	PIDs    *int     `json:"pids"`
}

// apply returns the changed definition, and brings stored into line with it.
func (c Change) apply(s config.Server, stored secrets.Stored) (_ config.Server, err error) {
	if given(c.Transport) == config.Stdio {
		s.Port, s.Path, s.KeepRunning = 0, "", false
	}
	set(&s.Description, c.Description)
	set(&s.Disabled, c.Disabled)
	set(&s.Host, c.Host)
	set(&s.Image, c.Image)
	set(&s.Entrypoint, c.Entrypoint)
	set(&s.Transport, c.Transport)
	set(&s.Port, c.Port)
	set(&s.Path, c.Path)
	set(&s.KeepRunning, c.KeepRunning)
	set(&s.URL, c.URL)
	set(&s.Network, c.Network)
	set(&s.User, c.User)
	set(&s.Memory, c.Memory)
	set(&s.CPUs, c.CPUs)
	set(&s.PIDs, c.PIDs)
	setList(&s.Tools, c.Tools)
	setList(&s.Command, c.Command)
	setList(&s.Mounts, c.Mounts)
	if s.Env, err = editValues(s.Env, c.Env, c.EnvRm, stored, false); err != nil {
		return s, err
	}
	if s.Headers, err = editValues(s.Headers, c.Headers, c.HeadersRm, stored, true); err != nil {
		return s, err
	}
	maps.DeleteFunc(stored, func(name, _ string) bool { return !slices.Contains(s.Env, name) && !slices.Contains(s.Headers, name) })
	if _, err := s.Check(); err != nil {
		return s, err
	}
	return s, c.refuseSecrets(stored)
}

// editValues returns the config's items: a name whose value is stored, or NAME=REFERENCE.
func editValues(items, pairs, remove []string, stored secrets.Stored, headers bool) ([]string, error) {
	items = slices.Clone(items)
	index := func(name string) int {
		return slices.IndexFunc(items, func(item string) bool {
			item, _, _ = strings.Cut(item, "=")
			return item == name || headers && strings.EqualFold(item, name)
		})
	}
	for _, name := range remove {
		i := index(name)
		if i < 0 {
			name, _, _ = strings.Cut(name, "=")
			return nil, fmt.Errorf("there is no %.100q to remove: give a name that `server inspect` shows, without a value", name)
		}
		items = slices.Delete(items, i, i+1)
	}
	for _, pair := range pairs {
		name, value, found := strings.Cut(pair, "=")
		if !found {
			return nil, errors.New("a variable or header needs a name and a value, as in NAME=VALUE")
		}
		value, err := secrets.Anchor(value)
		if err := errors.Join(err, secrets.CheckValue(value, headers)); err != nil {
			return nil, fmt.Errorf("%.100q: %w", name, err)
		}
		item := name
		if secrets.OnlyRefers(value) {
			item += "=" + value
		} else {
			stored[name] = value
		}
		if i := index(name); i >= 0 {
			items[i] = item
		} else {
			items = append(items, item)
		}
	}
	if len(items) == 0 {
		return nil, nil
	}
	return items, nil
}

// write touches only the keys that changed, so that comments stay, and leaves no zero value in the file.
func write(e *config.Editor, name string, old, server config.Server) {
	for field, value := range reflect.ValueOf(server).Fields() {
		key := field.Tag.Get("json")
		switch {
		case reflect.DeepEqual(value.Interface(), reflect.ValueOf(old).FieldByIndex(field.Index).Interface()):
		case value.IsZero():
			e.Delete(serversKey, name, key)
		default:
			e.Set(value.Interface(), serversKey, name, key)
		}
	}
}

func given[T any](value *T) (result T) {
	set(&result, value)
	return result
}

func set[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

func setList(field *[]string, list []string) {
	if len(list) > 0 {
		*field = list
	} else if list != nil {
		*field = nil
	}
}
