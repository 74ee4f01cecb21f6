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
	// cleanupTime bounds the removal of containers and images after an edit. What is left falls to the sweep.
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
	_, err := m.edit(name, c, true)
	return err
}

// Update changes a server. Running assistants follow from their next call.
func (m Manager) Update(name string, c Change) error {
	// An external server that gets a container needs a host, as a new one does.
	if c.URL != nil && *c.URL == "" {
		if old, err := m.Get(name); err == nil && old.URL != "" {
			c.Host = new(given(c.Host))
		}
	}
	_, err := m.edit(name, c, false)
	return err
}

// edit returns the definition as it was saved.
func (m Manager) edit(name string, c Change, isNew bool) (server config.Server, err error) {
	if c.Host != nil {
		host, err := m.chooseHost(*c.Host)
		if err != nil {
			return server, err
		}
		c.Host = &host
	}
	err = config.Edit(m.Source.State, m.Source.Path, func(e *config.Editor) error {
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
		if server, err = c.apply(old, stored); err != nil {
			return err
		}
		write(e, name, old, server)
		return secrets.Save(m.Source.State, e, name, stored)
	})
	return server, err
}

// Remove deletes a server with its secrets, containers and log, and the images that no server uses any more.
// Left is why some of that may remain.
func (m Manager) Remove(ctx context.Context, name string) (left, err error) {
	var server config.Server
	err = config.Edit(m.Source.State, m.Source.Path, func(e *config.Editor) (err error) {
		if server, err = find(e.File, name); err != nil {
			return err
		}
		e.Delete(serversKey, name)
		return secrets.Save(m.Source.State, e, name, nil)
	})
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, cleanupTime)
	defer cancel()
	if left = m.removeContainers(ctx, name, server); left == nil {
		_, left = m.Runtime.PruneImages(ctx)
	}
	m.Runtime.RemoveLog(name)
	return errors.Join(left, hosted.Forget(m.Source, name)), nil
}

// SetEnabled offers a server's tools, or withdraws them. Left is as for [Manager.Remove].
func (m Manager) SetEnabled(ctx context.Context, name string, enabled bool) (left, err error) {
	server, err := m.edit(name, Change{Disabled: new(!enabled)}, false)
	if err != nil || enabled {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, cleanupTime)
	defer cancel()
	return m.removeContainers(ctx, name, server), nil
}

func (m Manager) removeContainers(ctx context.Context, name string, server config.Server) error {
	if err := m.Runtime.Stop(ctx, name, server); err != nil {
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
