package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/go-connections/nat"
	"gotest.tools/v3/assert"

	h "mcpops/e2e/harness"
)

func TestIncidentsOfPorts(t *testing.T) {
	t.Parallel()
	assistant := h.NewUserOf(t, ward(t)).Serve("--read-only")
	publishing := func(port string) specEdit {
		return func(config *container.Config, host *container.HostConfig) {
			config.ExposedPorts = nat.PortSet{"80/tcp": {}}
			host.NetworkMode, host.PortBindings = "bridge", nat.PortMap{"80/tcp": {{HostIP: "127.0.0.1", HostPort: port}}}
		}
	}
	clash := func(port string) string {
		c := h.Container(t, h.Spec{Created: true, Edit: publishing(port)})
		failsToStart(t, c)
		return assistant.OK("docker_diagnose", h.Args{"container": c.Name})
	}
	holder := h.Container(t, h.Spec{Name: "holder", Edit: publishing("")})
	port := holder.Inspect().NetworkSettings.Ports["80/tcp"][0].HostPort
	h.Has(t, clash(port), "port "+port+" is taken, by the container "+holder.Name)

	// The engine may have a network of its own, so the host's process is started through it.
	port = strconv.Itoa(20000 + rand.IntN(10000))
	h.Container(t, h.Spec{
		Script: "httpd -p 127.0.0.1:" + port + " -h /tmp; echo ready",
		Edit:   func(_ *container.Config, host *container.HostConfig) { host.NetworkMode = "host" },
	}).WaitLog("ready")
	h.Has(t, clash(port), "port "+port+" was taken by a process on the host")
}

func TestIncidentsOfAProject(t *testing.T) {
	t.Parallel()
	u := h.NewUserOf(t, ward(t))
	u.Context("attic", h.Silent(t).URL)
	assistant := u.Serve("--read-only")
	migrate := composeService(t, "migrate", "", h.Spec{Script: "echo done", Exits: true})
	cache := composeService(t, "cache", "migrate:service_started:false", h.Spec{})
	project := h.Args{"project": h.Name(t, "shop")}
	h.Has(t, assistant.OK("docker_diagnose", project), "nothing wrong found; 1 finished, 1 running")

	db := composeService(t, "db", "", dyingWords("FATAL:  could not write to pg_wal: No space left on device"))
	api := composeService(t, "api", "migrate:service_completed_successfully:false,db:service_healthy:false", dyingWords("Error: getaddrinfo ENOTFOUND db"))
	web := composeService(t, "web", "cache:service_started:false,api:service_started:false", h.Spec{Script: "echo '[error] 7#7: upstream timed out'"})
	web.WaitLog("upstream")
	mailer := composeService(t, "mailer", "", dyingWords("ERROR no template"))

	h.Has(t, assistant.OK("docker_diagnose", h.Args{"container": web.Name}), "depends on "+api.Name+", and through it on "+db.Name)
	for _, args := range []h.Args{project, {}, {"host": "*"}} {
		report := assistant.OK("docker_diagnose", args)
		t.Log("\n" + report)
		h.InOrder(t, report, "4 of 6", db.Name+" (likely root cause)", "full disk", "FAIL "+api.Name, "WARN "+web.Name, "The other 2: 1 finished, 1 running")
		h.InOrder(t, report, db.Name, mailer.Name, "no template")
		h.Lacks(t, report, cache.Name, migrate.Name)
		assert.Equal(t, strings.Contains(report, "NOT CHECKED attic"), args["host"] == "*", report)
	}
}

// This test makes the engine forget its events, so it does not run beside the others.
func TestIncidentsThatTheEngineHasForgotten(t *testing.T) {
	engine, assistant := h.Engine(t), h.NewUser(t).Serve("--read-only")
	stopped := func(trap string, seconds int, policy container.RestartPolicyMode) *h.Instance {
		c := h.Container(t, h.Spec{Cmd: []string{"sh", "-c", trap + "; echo ready; sleep 999 & wait"}, Edit: restarting(policy, 0)})
		stoppedWithin(seconds)(t, c)
		return c
	}
	limited := h.Container(t, h.Spec{Edit: memoryOf(32, "no")})
	killed := stopped(":", 0, "no")
	says := map[*h.Instance][]string{
		limited: {"nothing wrong found in what could be checked", "NOT CHECKED OOM kills of its child processes"},
		killed:  {"nothing wrong found in what could be checked", "NOT CHECKED who ended it"},
		stopped("trap 'exit 1' TERM", 60, "unless-stopped"):            {"nothing wrong found", "stopped on purpose"},
		stopped("trap 'echo Received SIGTERM; exit 1' TERM", 60, "no"): {"nothing wrong found in what could be checked", "Received SIGTERM"},
		h.Container(t, dyingWords("ERROR no licence, shutting down")):  {"FAIL", "no longer say whether it was asked to stop", "no licence"},
	}
	// Each health check is an exec. Making those directly leaves the same events far sooner.
	checked := h.Container(t, h.Spec{Edit: checkedBy("true")})
	h.Eventually(t, "the events to go", func() bool {
		for range 300 {
			_, err := engine.ContainerExecCreate(t.Context(), checked.ID, container.ExecOptions{Cmd: []string{"true"}})
			assert.NilError(t, err)
		}
		return !strings.Contains(assistant.OK("docker_diagnose", h.Args{"container": killed.Name}), "on purpose")
	})
	for c, parts := range says {
		h.InOrder(t, assistant.OK("docker_diagnose", h.Args{"container": c.Name}), parts...)
	}
}

func TestIncidentsBehindAProxyThatForbidsReads(t *testing.T) {
	t.Parallel()
	c := h.Container(t, h.Spec{Edit: memoryOf(32, "no")})
	endpoint := h.Intercept(t, func(w http.ResponseWriter, r *http.Request, engine http.Handler) {
		for _, forbidden := range []string{"/events", "/logs", "/stats"} {
			if strings.HasSuffix(r.URL.Path, forbidden) {
				http.Error(w, "forbidden", http.StatusForbidden)
				return
			}
		}
		engine.ServeHTTP(w, r)
	})
	report := h.NewUserOf(t, endpoint).Serve().OK("docker_diagnose", h.Args{"container": c.Name})
	h.Has(t, report, "in what could be checked")
	for _, what := range []string{"events", "log", "stats"} {
		h.Has(t, report, fmt.Sprintf("NOT CHECKED its %s could not be read", what))
	}
}
