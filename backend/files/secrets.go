package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"mcpops/backend/engine"
	"mcpops/backend/redact"
)

const maxEnvBytes = 1 << 20

// EnvSecrets returns the secret values in the .env files of some folders, which also turn up in an app's logs and caches.
func EnvSecrets(ctx context.Context, e *engine.Engine, containerID string, folders ...string) ([]string, error) {
	var names []string
	for _, folder := range slices.Compact(folders) {
		if folder != "" {
			names = append(names, path.Join(folder, ".env"), path.Join(folder, ".env.local"))
		}
	}
	secrets := make([][]string, len(names))
	var group errgroup.Group
	for i, name := range names {
		group.Go(func() error {
			data, err := envFile(ctx, e, containerID, name)
			if unanswered(err) {
				return fmt.Errorf("reading %s for the secrets to mask: %w", name, err)
			}
			secrets[i] = redact.InEnvFile(data)
			return nil
		})
	}
	err := group.Wait()
	return slices.Concat(secrets...), err
}

// unanswered tells a failure of the link, which says nothing of a path, from the engine's word that it leads to no file.
func unanswered(err error) bool {
	_, cut := errors.AsType[*engine.LinkError](err)
	return cut
}

// envFile returns as much of a file as can be read, since even a part has secrets.
func envFile(ctx context.Context, e *engine.Engine, containerID, name string) ([]byte, error) {
	info, err := e.Stat(ctx, containerID, name)
	if err != nil || info.Mode.IsDir() {
		return nil, err
	}
	file, body, err := open(ctx, e, containerID, cmp.Or(info.LinkTarget, name))
	if err != nil {
		return nil, err
	}
	defer body.Close()
	return io.ReadAll(io.LimitReader(file, maxEnvBytes))
}

// isSecret reports whether a file, by its name or by where that leads, is nothing but a secret, which no name or shape inside it would give away.
func (r reader) isSecret(ctx context.Context, name, resolved string) (bool, error) {
	for _, folder := range []string{"/run/secrets", "/var/run/secrets"} {
		if within(name, folder) || within(resolved, folder) {
			return true, nil
		}
	}
	for _, variable := range r.container.Env {
		key, value, _ := strings.Cut(variable, "=")
		if key, namesFile := strings.CutSuffix(key, "_FILE"); !namesFile || !redact.SecretName(key) {
			continue
		}
		secret, _, err := r.resolve(ctx, r.absolute(value))
		if unanswered(err) || secret == resolved {
			return true, err
		}
	}
	return false, nil
}
