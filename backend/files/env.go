package files

import (
	"cmp"
	"context"
	"io"
	"path"
	"slices"
	"sync"

	"mcpops/backend/engine"
	"mcpops/backend/php"
)

const maxEnvBytes = 1 << 20

// EnvSecrets returns the secret values in the .env files of some folders, which also turn up in an app's logs and caches.
func EnvSecrets(ctx context.Context, e *engine.Engine, containerID string, folders ...string) []string {
	var names []string
	for _, folder := range slices.Compact(folders) {
		if folder != "" {
			names = append(names, path.Join(folder, ".env"), path.Join(folder, ".env.local"))
		}
	}
	secrets := make([][]string, len(names))
	var group sync.WaitGroup
	for i, name := range names {
		group.Go(func() { secrets[i] = php.EnvFileSecrets(envFile(ctx, e, containerID, name)) })
	}
	group.Wait()
	return slices.Concat(secrets...)
}

// envFile returns as much of a file as can be read, since even a part has secrets.
func envFile(ctx context.Context, e *engine.Engine, containerID, name string) []byte {
	info, err := e.Stat(ctx, containerID, name)
	if err != nil || info.Mode.IsDir() {
		return nil
	}
	file, body, err := open(ctx, e, containerID, cmp.Or(info.LinkTarget, name))
	if err != nil {
		return nil
	}
	defer body.Close()
	data, _ := io.ReadAll(io.LimitReader(file, maxEnvBytes))
	return data
}
