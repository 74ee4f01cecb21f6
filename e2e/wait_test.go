package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"gotest.tools/v3/assert"

	h "mcpops/e2e/harness"
)

// waitAround calls docker_wait, runs act once the call has had its first look, and returns the result.
func waitAround(t *testing.T, u *h.User, args h.Args, act func()) string {
	t.Helper()
	waiting, results := make(chan struct{}, 1), make(chan string, 1)
	s := u.ServeTo(h.Client{Progress: func(p *mcp.ProgressNotificationParams) {
		if strings.HasPrefix(p.Message, "waiting") {
			select {
			case waiting <- struct{}{}:
			default:
			}
		}
	}})
	go func() {
		result, err := s.CallTool(t.Context(), &mcp.CallToolParams{Name: "docker_wait", Arguments: args, Meta: mcp.Meta{"progressToken": "wait"}})
		if err != nil {
			results <- err.Error()
			return
		}
		results <- result.Content[0].(*mcp.TextContent).Text
	}()
	select {
	case <-waiting:
	case early := <-results:
		t.Fatalf("it did not wait: %s", early)
	}
	act()
	return <-results
}

// untilTold holds a script until the test calls tell.
const untilTold = `until [ -e /told ]; do sleep 0.05; done; rm /told; `

func tell(u *h.User, c *h.Instance) func() {
	return func() { u.Docker("cp", u.Write("told", ""), c.Name+":/told") }
}

func probedBy(script string, retries int) func(*container.Config, *container.HostConfig) {
	return func(c *container.Config, _ *container.HostConfig) {
		c.Healthcheck = &container.HealthConfig{Test: []string{"CMD-SHELL", script}, Interval: 500 * time.Millisecond, Retries: retries}
	}
}

func TestWaitForLog(t *testing.T) {
	t.Parallel()
	u := h.NewUser(t)
	s := u.Serve()
	c := h.Container(t, h.Spec{Env: []string{"DB_PASSWORD=plum-tractor-violet"}, Script: `echo >>/runs; n=$(wc -l </runs)
		if [ $n -gt 1 ]; then ` + untilTold + `fi; echo "ready $n with $DB_PASSWORD"`})
	c.WaitLog("ready 1")
	args := h.Args{"container": c.Name, "until": "log", "pattern": "ready"}
	h.Has(t, s.OK("docker_wait", args), "Done", "ready 1 with ***REDACTED***")
	h.Has(t, s.OK("docker_wait", h.Args{"container": c.Name, "until": "log", "pattern": "plum", "timeoutSeconds": 1}), "Timed out after 1s", "is running")

	u.Docker("restart", c.Name)
	h.Has(t, waitAround(t, u, args, tell(u, c)), "Done", "ready 2")

	h.Has(t, s.Fails("docker_wait", h.Args{"container": c.Name, "until": "log"}), "needs pattern")
	h.Has(t, s.Fails("docker_wait", h.Args{"container": c.Name, "until": "log", "pattern": "("}), "pattern: ")
	h.Has(t, s.OK("docker_wait", h.Args{"container": c.Name, "until": "healthy"}), "Gave up", "has no health check")
}

func TestWaitThroughRestart(t *testing.T) {
	t.Parallel()
	u := h.NewUserOf(t, unforgetful(t))
	c := h.Container(t, h.Spec{Cmd: []string{"sh", "-c", `trap 'echo stopping; ` + untilTold + `exit 0' TERM
		echo >>/runs; echo "ready $(wc -l </runs)"; while sleep 0.05; do :; done`}})
	c.WaitLog("ready 1")
	restart := u.Command("docker", "restart", "-t", "60", c.Name)
	assert.NilError(t, restart.Start())
	c.WaitLog("stopping")
	h.Has(t, waitAround(t, u, h.Args{"container": c.Name, "until": "log", "pattern": "ready"}, tell(u, c)), "Done", "ready 2")
	assert.NilError(t, restart.Wait())
}

func TestWaitForHealth(t *testing.T) {
	t.Parallel()
	u := h.NewUser(t)
	well := h.Container(t, h.Spec{Edit: probedBy("test -e /told", 1000)})
	h.Has(t, waitAround(t, u, h.Args{"container": well.Name, "until": "healthy"}, tell(u, well)), "Done", "health: healthy")
	u.Docker("rm", "-f", well.Name)

	ill := h.Container(t, h.Spec{Created: true, Env: []string{"API_TOKEN=plum-tractor-violet"}, Edit: probedBy(`echo "refused $API_TOKEN"; false`, 1)})
	got := waitAround(t, u, h.Args{"container": ill.Name, "until": "healthy"}, func() { u.Docker("start", ill.Name) })
	h.Has(t, got, "Gave up", "is unhealthy", "Last check (exit 1): refused ***REDACTED***")
}

func TestWaitSeesDeath(t *testing.T) {
	t.Parallel()
	never := func(c *h.Instance) h.Args { return h.Args{"container": c.Name, "until": "log", "pattern": "never"} }
	for name, test := range map[string]func(*testing.T, *h.User){
		"crash": func(t *testing.T, u *h.User) {
			c := h.Container(t, h.Spec{Script: untilTold + `echo "ERROR no database"; seq 50; echo bye; exit 3`})
			h.Has(t, waitAround(t, u, never(c), tell(u, c)), "Gave up", "exited with code 3", "ERROR no database")
			s := u.Serve()
			h.Has(t, s.OK("docker_wait", h.Args{"container": c.Name, "until": "running"}), "Gave up", "exited with code 3")
			h.Has(t, s.OK("docker_wait", h.Args{"container": c.Name, "until": "exited"}), "Done", "exited with code 3")
			h.Has(t, s.OK("docker_wait", h.Args{"container": c.Name, "until": "log", "pattern": "bye"}), "Done", "exited (3)")
		},
		"memory": func(t *testing.T, u *h.User) {
			c := h.Container(t, h.Spec{Cmd: []string{"sh", "-c", untilTold + `x=x; while :; do x=$x$x; done`}, Edit: func(_ *container.Config, host *container.HostConfig) {
				host.Memory, host.MemorySwap = 16<<20, 16<<20
			}})
			h.Has(t, waitAround(t, u, never(c), tell(u, c)), "code 137", "OOM", "16MiB")
		},
		"failed start": func(t *testing.T, u *h.User) {
			c := h.Container(t, h.Spec{Created: true, Cmd: []string{"/missing"}, Edit: func(_ *container.Config, host *container.HostConfig) { host.Init = new(false) }})
			got := waitAround(t, u, h.Args{"container": c.Name, "until": "running"}, func() { u.Exec("docker", "start", c.Name) })
			h.Has(t, got, "Gave up", "could not start", "/missing")
		},
		"crash loop": func(t *testing.T, u *h.User) {
			c := h.Container(t, h.Spec{Cmd: []string{"sh", "-c", `[ -e /ran ] || { touch /ran; exit 1; }; echo again; exec sleep 600`}, Edit: func(_ *container.Config, host *container.HostConfig) {
				host.RestartPolicy = container.RestartPolicy{Name: "on-failure", MaximumRetryCount: 1}
			}})
			c.WaitLog("again")
			h.Has(t, u.Serve().OK("docker_wait", h.Args{"container": c.Name, "until": "running"}), "Done", "restart count 1")
			state, err := h.Engine(t).ContainerInspect(t.Context(), c.Name)
			assert.NilError(t, err)
			started, err := time.Parse(time.RFC3339Nano, state.State.StartedAt)
			assert.NilError(t, err)
			assert.Assert(t, time.Since(started) >= 2*time.Second, "a run that had only just followed a crash counted as running")
		},
		"stop, start and removal": func(t *testing.T, _ *h.User) {
			u := h.NewUserOf(t, unforgetful(t))
			c := h.Container(t, h.Spec{})
			h.Has(t, waitAround(t, u, never(c), func() { u.Docker("stop", c.Name) }), "Gave up", "told to stop")
			h.Has(t, waitAround(t, u, h.Args{"container": c.Name, "until": "running"}, func() { u.Docker("start", c.Name) }), "Done", "is running")
			h.Has(t, waitAround(t, u, never(c), func() { u.Docker("rm", "-f", c.Name) }), "Gave up", "was removed")
		},
		"cut link": func(t *testing.T, u *h.User) {
			link := h.Socket(t)
			c := h.Container(t, h.Spec{Script: untilTold + "exit 4"})
			got := waitAround(t, h.NewUserOf(t, link.URL), never(c), func() {
				link.Cut()
				tell(u, c)()
			})
			h.Has(t, got, "exited with code 4")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, h.NewUser(t))
		})
	}
}

func TestWaitAndDiagnoseAgreeOnWhatAStopIs(t *testing.T) {
	t.Parallel()
	u := h.NewUserOf(t, ward(t))
	s := u.Serve()
	for signal, isStop := range map[string]bool{"USR1": true, "WINCH": false} {
		c := h.Container(t, h.Spec{Name: signal, Cmd: []string{"sh", "-c", "trap 'exit 2' USR1 WINCH; echo ready; sleep 999 & wait"}, Edit: func(c *container.Config, _ *container.HostConfig) {
			c.StopSignal = "SIGUSR1"
		}})
		c.WaitLog("ready")
		assert.NilError(t, h.Engine(t).ContainerKill(t.Context(), c.ID, signal))
		c.WaitStatus("exited")
		waited := s.OK("docker_wait", h.Args{"container": c.Name, "until": "exited"})
		diagnosis := s.OK("docker_diagnose", h.Args{"container": c.Name})
		assert.Check(t, strings.Contains(waited, "told to stop") == isStop, waited)
		assert.Check(t, strings.Contains(diagnosis, "stopped on purpose") == isStop, diagnosis)
	}
}
