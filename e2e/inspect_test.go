package e2e

import (
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/mount"
	"github.com/docker/go-connections/nat"
	"gotest.tools/v3/assert"

	"mcpops/e2e/harness"
)

func TestInspectIsCompactAndComplete(t *testing.T) {
	t.Parallel()
	web := harness.Container(t, harness.Spec{
		Name: "web", Cmd: []string{"httpd", "-f", "-p", "8080"},
		Env: []string{"GREETING=a<b&c"}, Labels: map[string]string{"team": "checkout"},
		Edit: func(c *container.Config, h *container.HostConfig) {
			c.ExposedPorts = nat.PortSet{"8080/tcp": {}}
			h.PortBindings = nat.PortMap{"8080/tcp": {{HostIP: "127.0.0.1"}}}
			h.NetworkMode = "bridge"
			h.Memory = 64 << 20
			h.RestartPolicy.Name = container.RestartPolicyUnlessStopped
			h.Mounts = []mount.Mount{{Type: mount.TypeTmpfs, Target: "/scratch"}}
		},
	})
	port := web.Inspect().NetworkSettings.Ports["8080/tcp"][0].HostPort
	s := harness.NewUser(t).Serve()

	compact := s.OK("docker_inspect", harness.Args{"container": web.Name})
	harness.JSON[map[string]any](t, compact)
	harness.Has(t, compact, web.Name, "running", "busybox", "httpd", port, "/scratch", "bridge", "unless-stopped", "a<b&c", "checkout")
	assert.Assert(t, regexp.MustCompile(`64(\.0+)? ?Mi?B|67108864`).MatchString(compact), "no memory limit in %s", compact)

	full := s.OK("docker_inspect", harness.Args{"container": web.Name, "full": true})
	assert.Equal(t, harness.JSON[container.InspectResponse](t, full).HostConfig.Memory, int64(64<<20))
	assert.Assert(t, len(compact) < len(full)/3, "%d bytes against %d", len(compact), len(full))
}

func TestInspectExplainsTheState(t *testing.T) {
	t.Parallel()
	crashed := harness.Container(t, harness.Spec{Script: "exit $((6 * 7))", Exits: true})
	broken := harness.Container(t, harness.Spec{Cmd: []string{"/no/such/program"}, Created: true})
	assert.Assert(t, harness.Engine(t).ContainerStart(t.Context(), broken.ID, container.StartOptions{}) != nil)
	sick := harness.Container(t, harness.Spec{Edit: func(c *container.Config, _ *container.HostConfig) {
		c.Healthcheck = &container.HealthConfig{Test: []string{"CMD-SHELL", "echo queue is $((20 + 3)) deep; false"}, Interval: time.Second, Retries: 1}
	}})
	harness.Eventually(t, "a failed health check", func() bool { return sick.Inspect().State.Health.Status == container.Unhealthy })
	s := harness.NewUser(t).Serve()

	harness.Has(t, s.OK("docker_inspect", harness.Args{"container": crashed.Name}), "exited", `"exitCode":42`)
	harness.Has(t, s.OK("docker_inspect", harness.Args{"container": broken.Name}), "no such file")
	harness.Has(t, s.OK("docker_inspect", harness.Args{"container": sick.Name}), "unhealthy", "queue is 23 deep")
}

func TestStats(t *testing.T) {
	t.Parallel()
	busy := harness.Container(t, harness.Spec{Name: "busy", Script: "while :; do :; done", Edit: func(_ *container.Config, h *container.HostConfig) {
		h.NanoCPUs = 1e8
	}})
	idle := harness.Container(t, harness.Spec{Name: "idle"})
	stopped := harness.Container(t, harness.Spec{Name: "stopped", Created: true})
	u := harness.NewUser(t)
	s := u.Serve("--hosts", harness.Local)

	// A lone sample gives the average since the machine booted: 0.1% for this tenth of a core.
	// A busy machine can starve the loop for a while, so the figure gets more than one chance.
	percent := regexp.MustCompile(`([0-9.]+)%`)
	harness.Eventually(t, "about 10% of a core", func() bool {
		row := harness.Line(t, s.OK("docker_stats", harness.Args{"container": busy.Name}), busy.Name)
		match := percent.FindStringSubmatch(row)
		assert.Assert(t, match != nil, row)
		cpu, err := strconv.ParseFloat(match[1], 64)
		assert.NilError(t, err)
		return cpu > 5 && cpu < 20
	})

	for _, host := range []any{nil, "*"} {
		all := s.OK("docker_stats", harness.Args{"host": host})
		harness.Has(t, all, busy.Name, idle.Name)
		harness.Lacks(t, all, stopped.Name)
	}
	text := s.Call("docker_stats", harness.Args{"container": stopped.Name}).Text
	assert.Assert(t, strings.Contains(text, "not running") || strings.Contains(text, "created"), text)
}
