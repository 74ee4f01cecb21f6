package bench

import (
	"context"
	"testing"
	"time"

	"github.com/docker/docker/api/types/container"
	"gotest.tools/v3/assert"

	"mcpops/e2e/harness"
)

func TestRun(t *testing.T) {
	u, engine, image, name := harness.NewUser(t), harness.Engine(t), harness.Busybox.Ref(t), harness.Name(t, "app")
	u.Run("host", "set", harness.Local, "--access", "full")
	remove := func() { _ = engine.ContainerRemove(context.Background(), name, container.RemoveOptions{Force: true}) }
	t.Cleanup(remove)
	// The tool goes on to watch the container, so both are timed by the engine's record of the start.
	untilStarted := func(run func()) time.Duration {
		defer remove()
		began := time.Now()
		run()
		c, err := engine.ContainerInspect(t.Context(), name)
		assert.NilError(t, err)
		started, err := time.Parse(time.RFC3339Nano, c.State.StartedAt)
		assert.NilError(t, err)
		return started.Sub(began)
	}
	tool := newCall(t, serve(u), "docker_run", harness.Args{"host": harness.Local, "image": image, "name": name, "command": []string{"sleep", "60"}})
	var ours, theirs []time.Duration
	for range 11 {
		ours = append(ours, untilStarted(tool.run))
		theirs = append(theirs, untilStarted(func() { u.Docker("run", "-d", "--name", name, image, "sleep", "60") }))
	}
	cli := median(theirs)
	figure[time.Duration]{name: "run, until the container starts", measured: median(ours), against: "docker run -d", baseline: cli, goal: "1x", limit: cli}.report()
}
