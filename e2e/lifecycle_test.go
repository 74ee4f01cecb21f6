package e2e

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/mount"
	"gotest.tools/v3/assert"

	"mcpops/e2e/harness"
)

func TestLifecycle(t *testing.T) {
	t.Parallel()
	web := harness.Container(t, harness.Spec{Name: "web", Created: true})
	s := harness.NewUser(t).Serve()
	args := harness.Args{"host": harness.Local, "container": web.Name}
	write := func(tool, status string) {
		t.Helper()
		harness.Has(t, s.OK(tool, args), harness.Local, web.Name)
		assert.Equal(t, web.Status(), status, "after %s", tool)
	}

	write("docker_start", "running")
	first := web.StartedAt()
	write("docker_start", "running")
	assert.Equal(t, web.StartedAt(), first)
	write("docker_restart", "running")
	assert.Assert(t, web.StartedAt() != first)

	harness.Has(t, s.Fails("docker_rm", args), "force")
	assert.Equal(t, web.Status(), "running")
	write("docker_stop", "exited")
	write("docker_stop", "exited")
	write("docker_rm", "removed")
}

func TestStopOutlastsTheHostTimeout(t *testing.T) {
	t.Parallel()
	// As PID 1, sleep ignores TERM. The wait is longer than a silent host is given.
	stubborn := harness.Container(t, harness.Spec{Cmd: []string{"sleep", "3600"}, Edit: func(c *container.Config, _ *container.HostConfig) {
		c.StopTimeout = new(3600)
	}})
	harness.NewUser(t).Serve().OK("docker_stop", harness.Args{"host": harness.Local, "container": stubborn.Name, "timeoutSeconds": 7})
	assert.Equal(t, stubborn.Inspect().State.ExitCode, 137)
}

func TestProjectLifecycle(t *testing.T) {
	t.Parallel()
	web := harness.Container(t, harness.Spec{Name: "web", Project: "shop"})
	db := harness.Container(t, harness.Spec{Name: "db", Project: "shop"})
	other := harness.Container(t, harness.Spec{Name: "other", Project: "shop-2"})
	untouched := other.StartedAt()
	s := harness.NewUser(t).Serve()

	for _, step := range []struct{ tool, status string }{{"docker_stop", "exited"}, {"docker_start", "running"}, {"docker_restart", "running"}} {
		before := web.Inspect().State
		text := s.OK(step.tool, harness.Args{"host": harness.Local, "project": harness.Name(t, "shop")})
		harness.Has(t, text, harness.Local, web.Name, db.Name)
		assert.Equal(t, web.Status(), step.status)
		assert.Equal(t, db.Status(), step.status)
		assert.Equal(t, web.StartedAt() != before.StartedAt, step.status == "running", step.tool)
	}
	assert.Equal(t, other.Status(), "running")
	assert.Equal(t, other.StartedAt(), untouched)
}

func TestProjectStartGoesOnPastAFailure(t *testing.T) {
	t.Parallel()
	broken := harness.Container(t, harness.Spec{Name: "broken", Project: "shop", Cmd: []string{"/no/such/program"}, Created: true})
	web := harness.Container(t, harness.Spec{Name: "web", Project: "shop", Created: true})

	text := harness.NewUser(t).Serve().Fails("docker_start", harness.Args{"host": harness.Local, "project": harness.Name(t, "shop")})
	harness.Has(t, text, broken.Name, "/no/such/program", web.Name)
	assert.Equal(t, web.Status(), "running")
}

func TestRemoveKeepsVolumesUnlessAsked(t *testing.T) {
	t.Parallel()
	engine, s := harness.Engine(t), harness.NewUser(t).Serve()
	for _, volumes := range []any{nil, true} {
		c := harness.Container(t, harness.Spec{Edit: func(_ *container.Config, h *container.HostConfig) {
			labelled := &mount.VolumeOptions{Labels: map[string]string{harness.Label: harness.Prefix(t)}}
			h.Mounts = []mount.Mount{{Type: mount.TypeVolume, Target: "/data", VolumeOptions: labelled}}
		}})
		volume := c.Inspect().Mounts[0].Name
		t.Cleanup(func() { _ = engine.VolumeRemove(context.Background(), volume, true) })

		s.OK("docker_rm", harness.Args{"host": harness.Local, "container": c.Name, "force": true, "volumes": volumes})
		assert.Equal(t, c.Status(), "removed")
		_, err := engine.VolumeInspect(t.Context(), volume)
		assert.Equal(t, err == nil, volumes == nil, "volumes=%v: %v", volumes, err)
	}
}

func TestStartDoesNotRunAFinishedJobAgain(t *testing.T) {
	t.Parallel()
	job := harness.Container(t, harness.Spec{Name: "migrate", Project: "shop", Script: "true", Exits: true})
	web := harness.Container(t, harness.Spec{Name: "web", Project: "shop", Labels: map[string]string{
		"com.docker.compose.depends_on": "migrate:service_completed_successfully:false",
	}})
	s, shop, ran := harness.NewUser(t).Serve("--hosts", harness.Local), harness.Args{"project": harness.Name(t, "shop")}, job.StartedAt()
	s.OK("docker_start", shop)
	assert.Equal(t, job.StartedAt(), ran)
	s.OK("docker_stop", shop)
	harness.InOrder(t, s.OK("docker_start", shop), "started "+job.Name, "started "+web.Name)
	assert.Assert(t, job.StartedAt() != ran)
}

func TestACancelledStopIsAuditedAsItHappened(t *testing.T) {
	t.Parallel()
	db := harness.Container(t, harness.Spec{Name: "db", Project: "shop"})
	web := harness.Container(t, harness.Spec{Name: "web", Project: "shop", Labels: map[string]string{"com.docker.compose.depends_on": "db:service_started"}})
	arrived, cancelled := make(chan struct{}), make(chan struct{})
	u := harness.NewUserOf(t, harness.Intercept(t, func(w http.ResponseWriter, r *http.Request, engine http.Handler) {
		if strings.HasSuffix(r.URL.Path, web.ID+"/stop") {
			close(arrived)
			<-cancelled
		}
		engine.ServeHTTP(w, r)
	}))
	w := u.Wire(u.Plugin, "serve", "--hosts", harness.Local)
	w.Send(`"id":1,"method":"tools/call","params":{"name":"docker_stop","arguments":{"project":"` + harness.Name(t, "shop") + `"}}`)
	<-arrived
	w.Send(`"method":"notifications/cancelled","params":{"requestId":1}`)
	w.Send(`"id":2,"method":"ping"`)
	w.Receive()
	close(cancelled)
	harness.Eventually(t, "the call has ended", func() bool { return lastAudited(t, u).Outcome != "started" })
	harness.Has(t, lastAudited(t, u).Error, "stopped "+web.Name, db.Name+": not attempted")
	assert.Equal(t, db.Status(), "running")
}

func TestAPausedContainerGetsANextStep(t *testing.T) {
	t.Parallel()
	web := harness.Container(t, harness.Spec{Name: "web"})
	assert.NilError(t, harness.Engine(t).ContainerPause(t.Context(), web.ID))
	s, args := harness.NewUser(t).Serve(), harness.Args{"container": web.Name}
	harness.Has(t, s.Fails("docker_start", args), "paused", "docker_restart")
	s.OK("docker_restart", args)
	assert.Equal(t, web.Status(), "running")
}
