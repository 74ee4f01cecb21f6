package engine

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"strings"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/image"
	"github.com/docker/docker/api/types/mount"
	"github.com/docker/docker/client"
)

// Browse lets look see the types of the files in a folder of the host, by their paths in it. The API
// shows only containers' files, so it makes a container that never runs, of an empty image, and removes both.
func (e *Engine) Browse(ctx context.Context, folder string, look func(lstat func(string) (fs.FileMode, error)) error) error {
	name := "mcpops-browse-" + strings.ToLower(rand.Text()[:10])
	// A request that is given up could still create what nobody would remove.
	ctx = context.WithoutCancel(ctx)
	defer func() { _ = errors.Join(e.Discard(ctx, name), e.RemoveImage(ctx, name)) }()
	err := e.write(ctx, func(api *client.Client) error {
		const emptyTar = 1024
		said, err := api.ImageImport(ctx, image.ImportSource{Source: bytes.NewReader(make([]byte, emptyTar)), SourceName: "-"}, name, image.ImportOptions{})
		if err != nil {
			return err
		}
		defer said.Close()
		if _, err := io.Copy(io.Discard, said); err != nil {
			return err
		}
		_, err = api.ContainerCreate(ctx, &container.Config{Image: name, Cmd: []string{"none"}}, &container.HostConfig{
			NetworkMode: "none", Mounts: []mount.Mount{{Type: mount.TypeBind, Source: folder, Target: "/folder", ReadOnly: true}},
		}, nil, nil, name)
		return err
	})
	if err != nil {
		return err
	}
	return look(func(path string) (fs.FileMode, error) {
		info, err := e.Stat(ctx, name, "/folder/"+path)
		if IsNotFound(err) {
			err = fs.ErrNotExist
		}
		return info.Mode, err
	})
}
