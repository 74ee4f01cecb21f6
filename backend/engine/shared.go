package engine

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/image"
	"github.com/docker/docker/api/types/mount"
	"github.com/docker/docker/api/types/network"
	"github.com/docker/docker/client"
)

// Backing is what a volume or a network is made of.
type Backing struct {
	Driver          string
	Options, Labels map[string]string
}

// VolumeBacking describes a volume. The caller has checked that name is one.
func (r *Reader) VolumeBacking(ctx context.Context, name string) (Backing, error) {
	return read(ctx, r, func(api *client.Client) (Backing, error) {
		v, err := api.VolumeInspect(ctx, name)
		return Backing{v.Driver, v.Options, v.Labels}, err
	})
}

// NetworkBacking describes a network. The caller has checked that ref is a name or an id.
func (r *Reader) NetworkBacking(ctx context.Context, ref string) (Backing, error) {
	return read(ctx, r, func(api *client.Client) (Backing, error) {
		n, err := api.NetworkInspect(ctx, ref, network.InspectOptions{})
		return Backing{n.Driver, n.Options, n.Labels}, err
	})
}

// Mounters returns every container, with no more than its id, name, labels and mounts.
func (r *Reader) Mounters(ctx context.Context) ([]*Container, error) {
	return read(ctx, r, func(api *client.Client) (all []*Container, _ error) {
		listed, err := api.ContainerList(ctx, container.ListOptions{All: true})
		for _, l := range listed {
			c := &Container{ID: l.ID, Name: ownName(l.Names, l.ID), Labels: l.Labels}
			for _, m := range l.Mounts {
				c.Mounts = append(c.Mounts, Mount{Type: string(m.Type), Name: m.Name, Source: m.Source, Destination: m.Destination, ReadOnly: !m.RW})
			}
			all = append(all, c)
		}
		return all, err
	})
}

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

// Relay passes another program's requests to the engine, over our own kind of connection, until life ends.
func (e *Engine) Relay(life context.Context) http.Handler {
	transport := &http.Transport{DisableCompression: true, DialContext: func(context.Context, string, string) (net.Conn, error) {
		return e.link.dialStream(life, "", "")
	}}
	base, _ := url.Parse("http" + e.link.route.host[len("tcp"):]) // The route is made of a parsed URL.
	return &httputil.ReverseProxy{
		Transport: transport, FlushInterval: -1,
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(base) },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			http.Error(w, translate(err).Error(), http.StatusBadGateway)
		},
	}
}
