package bench

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/image"
	"gotest.tools/v3/assert"

	"mcpops/e2e/harness"
)

// fleet starts containers, and returns the label that selects them and the raw request that lists them.
func fleet(t *testing.T, count int) (label, path string) {
	t.Helper()
	// The image gets a name of ordinary length, whether it was pulled or built here.
	engine, tag := harness.Engine(t), harness.Name(t, "app:1")
	assert.NilError(t, engine.ImageTag(t.Context(), harness.Busybox.Ref(t), tag))
	t.Cleanup(func() { _, _ = engine.ImageRemove(context.Background(), tag, image.RemoveOptions{}) })
	for i := range count {
		harness.Container(t, harness.Spec{
			Name: fmt.Sprintf("web-%d", i), Env: []string{"MODE=production", "DB_PASSWORD=plum-tractor-violet"},
			Edit: func(c *container.Config, h *container.HostConfig) { c.Image, h.NetworkMode = tag, "bridge" },
		})
	}
	label = harness.Label + "=" + harness.Prefix(t)
	return label, "/containers/json?all=1&filters=" + url.QueryEscape(`{"label":["`+label+`"]}`)
}

func TestContainers(t *testing.T) {
	const count = 50
	label, listPath := fleet(t, count)
	u, prefix := harness.NewUser(t), harness.Name(t, "web-")

	t.Run("list", func(t *testing.T) {
		list, raw := newCall(t, serve(u), "docker_list_containers", harness.Args{"label": label}), newRequest(t, listPath)
		times := medians(200, list.run, raw.run)
		assert.Equal(t, strings.Count(list.text(), prefix), count)
		figure[time.Duration]{
			name: "list of 50", measured: times[0],
			against: "raw API", baseline: times[1], goal: "1.5x + 1 ms", limit: times[1]*3/2 + time.Millisecond,
		}.report()
		figure[size]{name: "list of 50, size", measured: size(len(list.text())), against: "raw API", baseline: raw.size, limit: 4 * kb}.report()
	})

	t.Run("inspect", func(t *testing.T) {
		inspect := newCall(t, serve(u), "docker_inspect", harness.Args{"container": prefix + "0"})
		times := medians(500, inspect.run, newRequest(t, "/containers/"+prefix+"0/json").run)
		figure[time.Duration]{
			name: "inspect", measured: times[0],
			against: "raw API", baseline: times[1], goal: "+ 1 ms", limit: times[1] + time.Millisecond,
		}.report()
	})

	t.Run("stats", func(t *testing.T) {
		var stats *call
		fresh := func() { stats = newCall(t, serve(u), "docker_stats", harness.Args{}) }
		ask := func() { stats.run() }
		// The engine samples once a second, so each measurement starts at rest.
		rest := func() { time.Sleep(2 * time.Second) }
		times := medians(5, fresh, rest, ask, rest, ask, rest, func() { u.Docker("stats", "--no-stream") })
		first, again, cli := times[2], times[4], times[6]
		assert.Equal(t, strings.Count(stats.text(), prefix), count)
		const against = "docker stats --no-stream"
		figure[time.Duration]{name: "stats of 50", measured: first, against: against, baseline: cli, goal: "1x", limit: cli}.report()
		figure[time.Duration]{name: "stats of 50, again after 2 s", measured: again, against: against, baseline: cli, goal: "0.5x", limit: cli / 2}.report()
	})
}
