package e2e

import (
	"strings"
	"testing"

	"github.com/docker/docker/api/types/container"

	h "mcpops/e2e/harness"
)

// It is not parallel: other tests would push its events out of the engine's short history.
func TestEventsTimeline(t *testing.T) {
	u := h.NewUser(t)
	s := u.Serve()
	web := h.Container(t, h.Spec{Name: "web", Labels: map[string]string{"note": "private-remark"}, Edit: probedBy("true", 1)})
	s.OK("docker_wait", h.Args{"container": web.Name, "until": "healthy"})
	u.Docker("exec", web.Name, "echo", "plum-tractor-violet")
	u.Docker("stop", web.Name)
	u.Docker("rm", web.Name)
	got := s.OK("docker_events", h.Args{"container": web.Name, "since": "52w", "until": "2999-01-01"})
	h.InOrder(t, got, web.Name+" healthy", web.Name+" stopped (signal 15, exit ", web.Name+" removed", "history reaches back only to")
	h.Lacks(t, got, "exec", "plum", "private-remark", "killed")

	loop := h.Container(t, h.Spec{Name: "loop", Script: "exit 3", Edit: func(_ *container.Config, host *container.HostConfig) {
		host.RestartPolicy = container.RestartPolicy{Name: "on-failure", MaximumRetryCount: 2}
	}})
	loop.WaitStatus("exited")
	u.Context("other", h.Socket(t).URL)
	got = u.Run("call", "docker_events", "host=*", "container="+loop.Name)
	h.Has(t, h.Line(t, got, "[x"), "/"+loop.Name, "exited (exit 3)", "started")

	h.Has(t, s.OK("docker_events", h.Args{"container": loop.Name, "since": "2999-01-01"}), "No events.")
	h.Has(t, s.Fails("docker_events", h.Args{"container": strings.ToUpper(web.Name)}), "no container")
	h.Has(t, s.Fails("docker_events", h.Args{"since": "soon"}), "since: ")
}
