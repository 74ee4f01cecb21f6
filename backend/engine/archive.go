package engine

import (
	"context"
	"io"
	"io/fs"

	"github.com/docker/docker/client"
)

// FileInfo describes a path in a container.
type FileInfo struct {
	Size int64
	Mode fs.FileMode
	// LinkTarget is where a symbolic link leads in the end, as an absolute path.
	LinkTarget string
}

// Stat describes a path, without following a link at its end. Files can hold anything, so
// this and [Engine.Archive] are not a [Reader]'s.
func (e *Engine) Stat(ctx context.Context, id, path string) (FileInfo, error) {
	return read(ctx, e.Reader, func(api *client.Client) (FileInfo, error) {
		stat, err := api.ContainerStatPath(ctx, id, path)
		return FileInfo{Size: stat.Size, Mode: stat.Mode, LinkTarget: stat.LinkTarget}, err
	})
}

// Archive opens a tar stream of a file, or of a folder with all that is below it.
func (e *Engine) Archive(ctx context.Context, id, path string) (io.ReadCloser, error) {
	return read(ctx, e.Reader, func(api *client.Client) (io.ReadCloser, error) {
		body, _, err := api.CopyFromContainer(ctx, id, path)
		return body, err
	})
}
