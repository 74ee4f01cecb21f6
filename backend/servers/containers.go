package servers

import (
	"context"
	"errors"
	"fmt"
	"io"

	"mcpops/backend/hosted"
	"mcpops/backend/redact"
	"mcpops/backend/sandbox"
	"mcpops/backend/secrets"
)

// spec has no environment: what uses it must work with a secret missing, and never with one present.
func (m Manager) spec(name string) (sandbox.Spec, error) {
	set, err := m.Source.Load()
	if err != nil {
		return sandbox.Spec{}, err
	}
	server, err := find(set.Config, name)
	if err == nil && server.URL != "" {
		err = fmt.Errorf("%s is an external server, and has no container", name)
	}
	return sandbox.Spec{Name: name, Server: withHost(set, server)}, err
}

// Pull takes the newest image and npm package that a server's definition allows.
func (m Manager) Pull(ctx context.Context, name string, progress func(string)) (sandbox.Image, error) {
	spec, err := m.spec(name)
	if err != nil {
		return sandbox.Image{}, err
	}
	image, err := m.Runtime.Prepare(ctx, spec, true, progress)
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
	if _, err := m.spec(name); err != nil {
		return err
	}
	_, err := m.Runtime.Stop(ctx, name)
	return err
}

// Logs writes the last tail lines of a server's log, masked, or all if tail is negative.
func (m Manager) Logs(ctx context.Context, name string, tail int, follow bool, w io.Writer) error {
	if _, err := m.spec(name); err != nil {
		return err
	}
	set, err := m.Source.Load()
	if err != nil {
		return err
	}
	known, err := secrets.Known(m.Source.State, set.Config, name)
	if err != nil {
		return err
	}
	masked := redact.New().With(known...).Writer(w)
	return errors.Join(m.Runtime.Logs(ctx, name, tail, follow, masked), masked.Close())
}
