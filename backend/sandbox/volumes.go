package sandbox

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"mcpops/backend/config"
	"mcpops/backend/engine"
)

// handOver returns a step that gives the server's user the volumes that its container is about to create.
// The engine gives them to root, and a server with no capabilities could never write to them.
func handOver(ctx context.Context, at place, s config.Server) (func(container string) error, error) {
	user := s.User
	if _, isPackage := findPackage(s); isPackage {
		user = cmp.Or(user, packageUser)
	}
	var (
		uid, gid int
		fresh    []string
	)
	// Only the image knows a user's name.
	if n, _ := fmt.Sscanf(user, "%d:%d", &uid, &gid); n > 0 && uid != 0 {
		for _, mount := range s.Mounts {
			source, target, options, _ := config.SplitMount(mount) // It was checked when the file was read.
			if !engine.IsName(source) || slices.Contains(strings.Split(options, ","), "ro") {
				continue
			}
			if _, err := at.VolumeBacking(ctx, source); engine.IsNotFound(err) {
				fresh = append(fresh, target)
			} else if err != nil {
				return nil, err
			}
		}
	}
	return func(container string) error {
		if len(fresh) == 0 {
			return nil
		}
		var archive bytes.Buffer
		w := tar.NewWriter(&archive) // Writing to memory does not fail.
		for _, target := range fresh {
			_ = w.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: target[1:], Mode: 0o755, Uid: uid, Gid: gid})
		}
		_ = w.Close()
		// The volumes exist now, so no later start would do this.
		return at.Extract(context.WithoutCancel(ctx), container, "/", &archive)
	}, nil
}
