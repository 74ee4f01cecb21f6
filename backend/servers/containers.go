package servers

import (
	"context"
	"errors"
	"fmt"
	"io"

	"mcpops/backend/config"
	"mcpops/backend/hosted"
	"mcpops/backend/redact"
	"mcpops/backend/sandbox"
	"mcpops/backend/secrets"
)

// contained returns the definition of a server that has a container, and the file that it is in.
func (m Manager) contained(name string) (config.Server, *config.File, error) {
	set, err := m.Source.Load()
	if err != nil {
		return config.Server{}, nil, err
	}
	server, err := find(set.Config, name)
	if err == nil && server.URL != "" {
		err = fmt.Errorf("%s is an external server, and has no container", name)
	}
	return withHost(set, server), set.Config, err
}

// Pull takes the newest image and npm package that a server's definition allows.
func (m Manager) Pull(ctx context.Context, name string, progress func(string)) (sandbox.Image, error) {
	server, _, err := m.contained(name)
	if err != nil {
		return sandbox.Image{}, err
	}
	image, err := m.Runtime.Pull(ctx, server, progress)
	if err != nil {
		return image, err
	}
	// The new version may have other tools.
	return image, hosted.Forget(m.Source, name)
}

// Test starts a server, disabled or not, and returns what it offers.
func (m Manager) Test(ctx context.Context, name string, progress func(string)) (hosted.Report, error) {
	set, err := m.Source.Load()
	if err != nil {
		return hosted.Report{}, err
	}
	if _, err := find(set.Config, name); err != nil {
		return hosted.Report{}, err
	}
	return hosted.Test(ctx, m.Source, set.Config, name, progress)
}

// Stop removes a server's containers. The next call starts it again.
func (m Manager) Stop(ctx context.Context, name string) error {
	server, _, err := m.contained(name)
	if err != nil {
		return err
	}
	return m.Runtime.Stop(ctx, name, server)
}

// Prune removes the containers, images and files that nothing needs.
func (m Manager) Prune(ctx context.Context) ([]sandbox.Removed, error) {
	return hosted.Sweep(ctx, m.Source, m.Runtime)
}

// Logs writes the last tail lines of a server's log, masked, or all if tail is negative.
func (m Manager) Logs(ctx context.Context, name string, tail int, follow bool, w io.Writer) error {
	_, file, err := m.contained(name)
	if err != nil {
		return err
	}
	known, err := secrets.Known(m.Source.State, file, name)
	if err != nil {
		return err
	}
	masked := redact.New().With(known...).Writer(w)
	return errors.Join(m.Runtime.Logs(ctx, name, tail, follow, masked), masked.Close())
}
