package bench

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/events"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/image"
	"gotest.tools/v3/assert"

	"mcpops/e2e/harness"
)

func TestUpdate(t *testing.T) {
	const rounds = 7
	engine, u := harness.Engine(t), harness.NewUser(t)
	u.Run("host", "set", harness.Local, "--access", "full")
	label := harness.Label + "=" + harness.Prefix(t)
	base := harness.Container(t, harness.Spec{Created: true})
	images := []string{harness.Name(t, "app:1"), harness.Name(t, "app:2")}
	for _, ref := range images {
		_, err := engine.ContainerCommit(t.Context(), base.ID, container.CommitOptions{Reference: ref, Comment: ref})
		assert.NilError(t, err)
		t.Cleanup(func() { _, _ = engine.ImageRemove(context.Background(), ref, image.RemoveOptions{}) })
	}
	run := func(name, ref string) {
		u.Docker("run", "--detach", "--name", name, "--restart", "unless-stopped", ref)
		t.Cleanup(func() { _ = engine.ContainerRemove(context.Background(), name, container.RemoveOptions{Force: true}) })
	}
	// downtime is from the signal to the old container until the start of the new, by the engine's clock.
	downtime := func(replace func()) time.Duration {
		stamp := func() string { now := time.Now(); return fmt.Sprintf("%d.%09d", now.Unix(), now.Nanosecond()) }
		since := stamp()
		replace()
		happened, failed := engine.Events(t.Context(), events.ListOptions{Since: since, Filters: filters.NewArgs(filters.Arg("label", label))})
		for signalled := int64(0); ; {
			select {
			case err := <-failed:
				t.Fatal(err)
			case event := <-happened:
				if event.Action == events.ActionKill && signalled == 0 {
					signalled = event.TimeNano
				} else if event.Action == events.ActionStart && signalled != 0 {
					return time.Duration(event.TimeNano - signalled)
				}
			}
		}
	}

	web, manual := harness.Name(t, "web"), func(round int) string { return harness.Name(t, fmt.Sprint("manual-", round)) }
	run(web, images[0])
	run(manual(0), images[0])
	wire := serve(u)
	var ours, cli []time.Duration
	for round := 1; round <= rounds; round++ {
		next := images[round%2]
		ours = append(ours, downtime(newCall(t, wire, "docker_update", harness.Args{"host": harness.Local, "container": web, "image": next, "timeoutSeconds": 1}).run))
		cli = append(cli, downtime(func() {
			u.Docker("stop", manual(round-1))
			run(manual(round), next)
		}))
	}
	figure[time.Duration]{
		name: "downtime of an update", measured: median(ours),
		against: "docker stop, docker run", baseline: median(cli), goal: "1.2x", limit: median(cli) * 6 / 5,
	}.report()
}
