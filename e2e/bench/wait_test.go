package bench

import (
	"testing"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/events"
	"github.com/docker/docker/api/types/filters"
	"gotest.tools/v3/assert"

	"mcpops/e2e/harness"
)

// The engine stamps each event, and shares this machine's clock.
func TestWaitLatency(t *testing.T) {
	api, wire := harness.Engine(t), serve(harness.NewUser(t))
	c := harness.Container(t, harness.Spec{Created: true, Script: "sleep 0.5; echo ERROR no database; exit 3"})
	deaths, _ := api.Events(t.Context(), events.ListOptions{Filters: filters.NewArgs(filters.Arg("container", c.ID), filters.Arg("event", "die"))})
	wait := newCall(t, wire, "docker_wait", harness.Args{"container": c.Name, "until": "log", "pattern": "ready"})
	var delays []time.Duration
	for range 9 {
		assert.NilError(t, api.ContainerStart(t.Context(), c.ID, container.StartOptions{}))
		wait.run()
		answered := time.Now()
		delays = append(delays, answered.Sub(time.Unix(0, (<-deaths).TimeNano)))
		harness.Has(t, wait.text(), "exited with code 3", "ERROR no database")
	}
	figure[time.Duration]{name: "wait, from a death to its reason", measured: median(delays), limit: 100 * time.Millisecond}.report()
}
