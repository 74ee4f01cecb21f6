// Package servers manages the definitions of hosted MCP servers, for the commands and the API.
package servers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"mcpops/backend/config"
	"mcpops/backend/hosted"
	"mcpops/backend/hosts"
	"mcpops/backend/policy"
	"mcpops/backend/sandbox"
	"mcpops/backend/secrets"
	"mcpops/backend/suggest"
)

// ErrNotFound and ErrExists are wrapped by the errors about a server's name.
var (
	ErrNotFound = errors.New("no server")
	ErrExists   = errors.New("there is already a server")
)

const (
	serversKey = "servers"
	// cleanupTime bounds the removal of containers after an edit. What is left falls to the sweep.
	cleanupTime = 15 * time.Second
)

// Manager edits the servers of one config file. It is safe for concurrent use.
type Manager struct {
	Source  *hosts.Source
	Runtime *sandbox.Runtime
}

// Add defines a server. It dials nothing.
func (m Manager) Add(name string, c Change) error {
	if err := config.CheckServerName(name); err != nil {
		return err
	}
	if given(c.URL) == "" {
		c.Host = new(given(c.Host))
	}
	return m.edit(name, c, true)
}

// Update changes a server. Running assistants follow from their next call.
func (m Manager) Update(name string, c Change) error { return m.edit(name, c, false) }

func (m Manager) edit(name string, c Change, isNew bool) error {
	if c.Host != nil {
		host, err := m.chooseHost(*c.Host)
		if err != nil {
			return err
		}
		c.Host = &host
	}
	return config.Edit(m.Source.State, m.Source.Path, func(e *config.Editor) error {
		old, err := find(e.File, name)
		stored := secrets.Stored{}
		switch {
		case isNew && err == nil:
			return fmt.Errorf("%w %q: change it with `server update`, or choose another name", ErrExists, name)
		case !isNew && err != nil:
			return err
		case !isNew:
			kept, err := secrets.Read(m.Source.State, e.File, name)
			if err != nil {
				return err
			}
			maps.Copy(stored, kept)
		}
		server, err := c.apply(old, stored)
		if err != nil {
			return err
		}
		write(e, name, old, server)
		return secrets.Save(m.Source.State, e, name, stored)
	})
}

// Remove deletes a server and its secrets. Left is why its containers or cached tools may remain.
func (m Manager) Remove(ctx context.Context, name string) (left, err error) {
	err = config.Edit(m.Source.State, m.Source.Path, func(e *config.Editor) error {
		if _, err := find(e.File, name); err != nil {
			return err
		}
		e.Delete(serversKey, name)
		return secrets.Save(m.Source.State, e, name, nil)
	})
	if err != nil {
		return nil, err
	}
	return errors.Join(m.cleanUp(ctx, name), hosted.Forget(m.Source, name)), nil
}

// SetEnabled offers a server's tools, or withdraws them. Left is as for [Manager.Remove].
func (m Manager) SetEnabled(ctx context.Context, name string, enabled bool) (left, err error) {
	if err := m.Update(name, Change{Disabled: new(!enabled)}); err != nil || enabled {
		return nil, err
	}
	return m.cleanUp(ctx, name), nil
}

func (m Manager) cleanUp(ctx context.Context, name string) error {
	ctx, cancel := context.WithTimeout(ctx, cleanupTime)
	defer cancel()
	if _, err := m.Runtime.Stop(ctx, name); err != nil {
		return fmt.Errorf("containers of %s may remain until the next sweep or `server prune`: %w", name, err)
	}
	return nil
}

// Names returns the servers' names, in order.
func (m Manager) Names() ([]string, error) {
	set, err := m.Source.Load()
	if err != nil {
		return nil, err
	}
	return slices.Sorted(maps.Keys(set.Config.Servers)), nil
}

// chooseHost takes "" for the default host, which is written down so that the server does not follow the current context.
func (m Manager) chooseHost(name string) (string, error) {
	set, err := m.Source.Load()
	if err != nil {
		return "", err
	}
	if name = cmp.Or(name, set.Default); name == "" {
		return "", errors.New("there is no default host: name one with --host")
	}
	host, err := hosts.Find(set.All, name)
	if err == nil && host.Access == policy.Off {
		err = fmt.Errorf("the access of %s is off; to host servers there, run: %s", name, set.Command(name, "--access", "read"))
	}
	return name, err
}

func find(file *config.File, name string) (config.Server, error) {
	server, found := file.Servers[name]
	if !found {
		return server, fmt.Errorf("%w %.100q%s", ErrNotFound, name, suggest.Hint(name, slices.Sorted(maps.Keys(file.Servers))))
	}
	return server, nil
}
