package secrets

import (
	"fmt"
	"slices"
	"strings"

	"mcpops/backend/config"
	"mcpops/backend/redact"
	"mcpops/backend/state"
)

// Resolved is what a server is started or called with.
type Resolved struct {
	// Env and Headers are NAME=VALUE, with references expanded.
	Env, Headers []string
	// Values are those to mask: a token is one, NODE_ENV=production is not.
	Values []string
}

// Resolve returns a server's values as they are now. It costs one small read, and one for each ${file:PATH}.
func Resolve(dir state.Dir, file *config.File, name string) (Resolved, error) {
	return resolve(dir, file, name, file.Servers[name])
}

// Known returns the values to mask, without those that cannot be had here, such as a variable of the assistant's.
func Known(dir state.Dir, file *config.File, name string) ([]string, error) {
	if _, err := Read(dir, file, name); err != nil {
		return nil, err
	}
	var values []string
	for _, item := range file.Servers[name].Env {
		if one, err := resolve(dir, file, name, config.Server{Env: []string{item}}); err == nil {
			values = append(values, one.Values...)
		}
	}
	return values, nil
}

func resolve(dir state.Dir, file *config.File, name string, server config.Server) (Resolved, error) {
	items, kind, flag := server.Env, "variable", "-e %s=VALUE"
	if server.URL != "" {
		items, kind, flag = server.Headers, "header", "--header '%s: VALUE'"
	}
	var stored Stored
	if slices.ContainsFunc(items, func(item string) bool { return !strings.Contains(item, "=") }) {
		var err error
		if stored, err = Read(dir, file, name); err != nil {
			return Resolved{}, err
		}
	}
	var pairs, values []string
	for _, item := range items {
		key, text, found := strings.Cut(item, "=")
		if !found {
			text, found = stored[key]
		}
		if !found {
			return Resolved{}, fmt.Errorf("%s %s has no value: run `docker mcpops server update %s %s`", kind, key, name, fmt.Sprintf(flag, key))
		}
		value, err := replaceReferences(text, func(r reference) (string, error) {
			value, err := r.read(file)
			if r.kind == fileKind || redact.SecretName(r.name) || redact.SecretName(key) {
				values = append(values, value)
			}
			return value, err
		})
		if err == nil {
			err = CheckValue(value, server.URL != "")
		}
		if err != nil {
			return Resolved{}, fmt.Errorf("%s %s: %w", kind, key, err)
		}
		pairs = append(pairs, key+"="+value)
	}
	if len(pairs) == 0 {
		return Resolved{}, nil
	}
	values = append(values, Among(pairs...)...)
	slices.Sort(values)
	if server.URL != "" {
		return Resolved{Headers: pairs, Values: slices.Compact(values)}, nil
	}
	return Resolved{Env: pairs, Values: slices.Compact(values)}, nil
}
