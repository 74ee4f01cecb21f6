package e2e

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/docker/docker/api/types/container"
	imagetypes "github.com/docker/docker/api/types/image"
	"gotest.tools/v3/assert"
	is "gotest.tools/v3/assert/cmp"

	h "mcpops/e2e/harness"
)

func TestListResources(t *testing.T) {
	t.Parallel()
	var measured atomic.Int32
	u := h.NewUserOf(t, h.Intercept(t, func(w http.ResponseWriter, r *http.Request, engine http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/system/df") {
			measured.Add(1)
		}
		engine.ServeHTTP(w, r)
	}))
	data, spare, network, image := h.Name(t, "data"), h.Name(t, "spare"), h.Name(t, "net"), h.Name(t, "snapshot")
	api, ctx := h.Engine(t), context.WithoutCancel(t.Context())
	u.Docker("volume", "create", "--label", h.Label, data)
	u.Docker("volume", "create", "--label", h.Label, "--label", "com.docker.compose.project="+h.Name(t, "gone"), spare)
	u.Docker("network", "create", "--label", h.Label, "--internal", network)
	t.Cleanup(func() {
		_, err := api.ImageRemove(ctx, image, imagetypes.RemoveOptions{})
		assert.Check(t, errors.Join(err, api.VolumeRemove(ctx, data, true), api.VolumeRemove(ctx, spare, true), api.NetworkRemove(ctx, network)))
	})
	job := h.Container(t, h.Spec{
		Name: "job", Project: "shop", Exits: true, Script: "head -c 2000000 /dev/zero >/data/a; head -c 1000000 /dev/zero >/b",
		Edit: func(_ *container.Config, host *container.HostConfig) { host.Binds = []string{data + ":/data"} },
	})
	idle := h.Container(t, h.Spec{Created: true, Edit: func(c *container.Config, host *container.HostConfig) {
		c.NetworkDisabled, host.NetworkMode = false, container.NetworkMode(network)
	}})
	u.Docker("commit", job.Name, image)

	s := u.Serve()
	list := func(kind string) string {
		return s.OK("docker_list_resources", h.Args{"kind": kind, "name": h.Prefix(t)})
	}
	h.Has(t, h.Line(t, list("networks"), network), idle.Name+" (stopped)")
	projects := list("projects")
	h.Has(t, h.Line(t, projects, h.Name(t, "shop")), "0/1", "job (exited)")
	h.Has(t, h.Line(t, projects, h.Name(t, "gone")), "0/0", spare)
	h.Has(t, s.OK("docker_list_resources", h.Args{"kind": "volumes", "name": h.Name(t, "none")}), "No volumes match")
	assert.Equal(t, measured.Load(), int32(0))

	volumes := list("volumes")
	h.Has(t, h.Line(t, volumes, data), "2MB", job.Name+" (stopped)")
	h.Has(t, volumes, "1 of 2 unused")
	own := `\t1MB\tunused`
	if api.ContainerdStore(t) {
		own = `\t1\.0\d+MB\tunused` // It counts whole blocks, and folders too.
	}
	assert.Check(t, is.Regexp(own, h.Line(t, list("images"), image)))
	h.InOrder(t, s.OK("docker_list_resources", h.Args{"kind": "disk", "host": "*"}), "RECLAIMABLE", "local\timages", "containers", "volumes", "build cache")
}
