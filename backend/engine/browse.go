package engine

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/image"
	"github.com/docker/docker/api/types/mount"
	"github.com/docker/docker/client"
)

const (
	// browsePrefix starts the name of a browsing container and its image. The time of their making follows it.
	browsePrefix = "mcpops-browse-"
	// browseLife is far longer than a look takes, so what is older was left by a kill or an outage.
	browseLife = 10 * time.Minute
)

// Browse lets look see the types of the files in a folder of the host, by their paths in it. The API
// shows only containers' files, so it makes a container that never runs, of an empty image, and removes both.
func (e *Engine) Browse(ctx context.Context, folder string, look func(lstat func(string) (fs.FileMode, error)) error) error {
	e.sweepBrowsers(ctx)
	name := fmt.Sprintf("%s%d-%s", browsePrefix, time.Now().Unix(), strings.ToLower(rand.Text()[:10]))
	// A request that is given up could still create what nobody would remove.
	ctx = context.WithoutCancel(ctx)
	defer e.removeBrowser(ctx, name)
	var created container.CreateResponse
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
		created, err = api.ContainerCreate(ctx, &container.Config{Image: name, Cmd: []string{"none"}}, &container.HostConfig{
			NetworkMode: "none", Mounts: []mount.Mount{{Type: mount.TypeBind, Source: folder, Target: "/folder", ReadOnly: true}},
		}, nil, nil, name)
		return err
	})
	if err != nil {
		return err
	}
	err = look(func(path string) (fs.FileMode, error) {
		info, err := e.Stat(ctx, created.ID, "/folder/"+path)
		if IsNotFound(err) {
			err = fs.ErrNotExist
		}
		return info.Mode, err
	})
	if err != nil {
		return err
	}
	// The engine answers "not found" for a container that a prune has taken, as it does for a file.
	if _, err = e.Stat(ctx, created.ID, "/folder"); IsNotFound(err) {
		return errors.New("the container that looks for links in " + folder + " was removed meanwhile; try again")
	}
	return err
}

// removeBrowser leaves what it cannot remove to a later sweep, which finds it by its image.
func (e *Engine) removeBrowser(ctx context.Context, name string) {
	if e.Discard(ctx, name) == nil {
		_ = e.RemoveImage(ctx, name)
	}
}

func (e *Engine) sweepBrowsers(ctx context.Context) {
	images, _ := read(ctx, e.Reader, func(api *client.Client) ([]image.Summary, error) { // The look itself will say if the host fails.
		return api.ImageList(ctx, image.ListOptions{Filters: filters.NewArgs(filters.Arg("reference", browsePrefix+"*"))})
	})
	for _, found := range images {
		for _, tag := range found.RepoTags {
			var made int64
			if _, err := fmt.Sscanf(tag, browsePrefix+"%d-", &made); err == nil && time.Since(time.Unix(made, 0)) > browseLife {
				e.removeBrowser(ctx, strings.TrimSuffix(tag, ":latest"))
			}
		}
	}
}
