// Package files reads a container's files through the Engine's archive API, which needs no
// shell and no running process.
package files

import (
	"archive/tar"
	"context"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"mcpops/backend/engine"
	"mcpops/backend/gate"
	"mcpops/backend/output"
	"mcpops/backend/redact"
)

const maxDepth = 64

// reader reads in one container.
type reader struct {
	target    *gate.Target
	engine    *engine.Engine
	container *engine.Container
}

// Read returns a part of a file from a byte offset, or of a folder's listing from that entry.
func Read(ctx context.Context, t *gate.Target, ref, name string, offset int) (output.Result, error) {
	c, err := t.Container(ctx, ref)
	if err != nil {
		return output.Result{}, err
	}
	_, e, err := t.Enter(ctx, c)
	if err != nil {
		return output.Result{}, err
	}
	r := reader{t, e, c}
	name = r.absolute(name)
	resolved, info, err := r.resolve(ctx, name)
	switch {
	case err != nil:
		return output.Result{}, err
	case info.Mode.IsDir():
		return r.list(ctx, resolved, offset)
	case !info.Mode.IsRegular():
		return output.Textf("[%s is a socket, pipe or device (%s), not a file]", name, info.Mode), nil
	}
	if t.Masker() != nil {
		if secret, err := r.isSecret(ctx, name, resolved); err != nil {
			return output.Result{}, err
		} else if secret {
			return output.Textf("%s\n[%s is a secret file of %d bytes]", redact.Mask, name, info.Size), nil
		}
	}
	return r.page(ctx, resolved, info, offset)
}

// absolute starts a relative path at the container's working folder.
func (r reader) absolute(name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join("/", r.container.WorkingDir, name)
}

// resolve follows every link in a path, since what is a secret, or out of sight, depends on where it leads.
func (r reader) resolve(ctx context.Context, name string) (string, engine.FileInfo, error) {
	parts := strings.Split(name[1:], "/")
	if len(parts) > maxDepth || strings.ContainsRune(name, 0) {
		return "", engine.FileInfo{}, fmt.Errorf("a path has at most %d parts, and no NUL", maxDepth)
	}
	infos, failures := make([]engine.FileInfo, len(parts)), make([]error, len(parts))
	var group errgroup.Group
	group.SetLimit(4)
	for i := range parts {
		group.Go(func() error {
			infos[i], failures[i] = r.engine.Stat(ctx, r.container.ID, "/"+path.Join(parts[:i+1]...))
			return nil
		})
	}
	_ = group.Wait()
	if i := slices.IndexFunc(failures, unanswered); i >= 0 {
		return "", engine.FileInfo{}, failures[i] // That part could be a link to a secret.
	}
	resolved := name
	for i, info := range infos {
		if info.Mode&fs.ModeSymlink != 0 {
			resolved = path.Join(info.LinkTarget, path.Join(parts[i+1:]...))
		}
	}
	if mount := r.unseen(resolved); mount != "" {
		return "", engine.FileInfo{}, fmt.Errorf("%s is in %s, which exists only inside the running container; read it with docker_exec", resolved, mount)
	}
	info, err := infos[len(parts)-1], failures[len(parts)-1]
	if err == nil && info.Mode&fs.ModeSymlink != 0 {
		info, err = r.engine.Stat(ctx, r.container.ID, resolved)
	}
	for i := range parts[1:] {
		if err != nil && failures[i] == nil && infos[i].Mode.IsRegular() {
			return "", info, fmt.Errorf("/%s is a file, not a folder", path.Join(parts[:i+1]...))
		}
	}
	if engine.IsNotFound(err) {
		err = fmt.Errorf("%s has no %s", r.container.Name, resolved)
	}
	return resolved, info, err
}

// unseen returns the mount that a path lies in, if the archive API cannot see into that. It
// would give what the image has underneath, which looks like an answer.
func (r reader) unseen(name string) string {
	mounts := []engine.Mount{{Type: "tmpfs", Destination: "/dev"}, {Type: "tmpfs", Destination: "/proc"}, {Type: "tmpfs", Destination: "/sys"}}
	var nearest engine.Mount
	for _, m := range slices.Concat(mounts, r.container.Mounts) {
		if within(name, m.Destination) && len(m.Destination) >= len(nearest.Destination) {
			nearest = m
		}
	}
	if nearest.Type != "tmpfs" {
		return ""
	}
	return nearest.Destination
}

func within(name, folder string) bool {
	return strings.HasPrefix(name+"/", strings.TrimSuffix(folder, "/")+"/")
}

// open returns the content of a regular file.
func open(ctx context.Context, e *engine.Engine, containerID, name string) (io.Reader, io.Closer, error) {
	body, err := e.Archive(ctx, containerID, name)
	if err != nil {
		return nil, nil, err
	}
	archive := tar.NewReader(body)
	if _, err := archive.Next(); err != nil {
		body.Close()
		return nil, nil, fmt.Errorf("reading %s: %w", name, err)
	}
	return archive, body, nil
}
