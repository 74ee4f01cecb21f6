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
	r, err := newResolver(dir, file, name)
	if err != nil {
		return Resolved{}, err
	}
	if len(r.items) == 0 {
		return Resolved{}, nil // Every call comes here, and the search for secrets has a cost even then.
	}
	var pairs, values []string
	for _, item := range r.items {
		pair, secret, err := r.resolve(item)
		if err != nil {
			return Resolved{}, err
		}
		pairs, values = append(pairs, pair), append(values, secret...)
	}
	values = append(values, Among(pairs...)...)
	slices.Sort(values)
	if r.headers {
		return Resolved{Headers: pairs, Values: slices.Compact(values)}, nil
	}
	return Resolved{Env: pairs, Values: slices.Compact(values)}, nil
}

// Known returns the values to mask, without those that cannot be had here, such as a variable of the assistant's.
func Known(dir state.Dir, file *config.File, name string) (values []string, _ error) {
	r, err := newResolver(dir, file, name)
	if err != nil {
		return nil, err
	}
	for _, item := range r.items {
		if pair, secret, err := r.resolve(item); err == nil {
			values = slices.Concat(values, secret, Among(pair))
		}
	}
	return values, nil
}

// resolver expands the variables of a server or, for an external one, its headers.
type resolver struct {
	file    *config.File
	server  string
	headers bool
	// items are as the config has them: a name whose value is stored, or NAME=VALUE.
	items  []string
	stored Stored
}

func newResolver(dir state.Dir, file *config.File, name string) (r resolver, err error) {
	server := file.Servers[name]
	r = resolver{file: file, server: name, headers: server.URL != "", items: slices.Concat(server.Env, server.Headers)}
	if slices.ContainsFunc(r.items, func(item string) bool { return !strings.Contains(item, "=") }) {
		r.stored, err = Read(dir, file, name)
	}
	return r, err
}

// resolve returns an item as NAME=VALUE, and the secrets that its references stood for.
func (r resolver) resolve(item string) (pair string, secret []string, _ error) {
	name, text, found := strings.Cut(item, "=")
	kind, flag := "variable", "-e "+name+"=VALUE"
	if r.headers {
		kind, flag = "header", "--header '"+name+": VALUE'"
	}
	if !found {
		text, found = r.stored[name]
	}
	if !found {
		return "", nil, fmt.Errorf("%s %s has no value: run `docker mcpops server update %s %s`", kind, name, r.server, flag)
	}
	value, err := replaceReferences(text, func(ref reference) (string, error) {
		value, err := ref.read(r.file)
		if ref.kind == fileKind || redact.SecretName(ref.name) || redact.SecretName(name) {
			secret = append(secret, value)
		}
		return value, err
	})
	if err == nil {
		err = CheckValue(value, r.headers)
	}
	if err != nil {
		return "", nil, fmt.Errorf("%s %s: %w", kind, name, err)
	}
	return name + "=" + value, secret, nil
}
