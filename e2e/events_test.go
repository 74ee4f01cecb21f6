package e2e

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/events"
	"gotest.tools/v3/assert"

	h "mcpops/e2e/harness"
)

// unforgetful returns a way to the engine on which its history holds every event of this test's
// containers, however soon other work pushes them out of the last 256.
func unforgetful(t *testing.T) string {
	t.Helper()
	var mu sync.Mutex
	var seen []events.Message
	prefix := h.Prefix(t)
	messages, failure := h.Engine(t).Events(t.Context(), events.ListOptions{})
	go func() {
		for {
			select {
			case m := <-messages:
				if strings.HasPrefix(m.Actor.Attributes["name"], prefix) {
					mu.Lock()
					seen = append(seen, m)
					mu.Unlock()
				}
			case <-failure:
				return
			}
		}
	}()
	return h.Intercept(t, func(w http.ResponseWriter, r *http.Request, engine http.Handler) {
		if !strings.HasSuffix(r.URL.Path, "/events") || !r.URL.Query().Has("until") {
			engine.ServeHTTP(w, r)
			return
		}
		remembered := httptest.NewRecorder()
		engine.ServeHTTP(remembered, r)
		var oldest events.Message
		_ = json.NewDecoder(bytes.NewReader(remembered.Body.Bytes())).Decode(&oldest) // An empty history has lost nothing.
		mu.Lock()
		defer mu.Unlock()
		for _, m := range seen {
			if m.TimeNano < oldest.TimeNano {
				assert.Check(t, json.NewEncoder(w).Encode(m))
			}
		}
		_, _ = remembered.Body.WriteTo(w)
	})
}

func TestEventsTimeline(t *testing.T) {
	t.Parallel()
	u := h.NewUserOf(t, unforgetful(t))
	s := u.Serve()
	web := h.Container(t, h.Spec{Name: "web", Labels: map[string]string{"note": "private-remark"}, Edit: probedBy("true", 1)})
	s.OK("docker_wait", h.Args{"container": web.Name, "until": "healthy"})
	h.NewUser(t).Docker("exec", web.Name, "echo", "plum-tractor-violet")
	u.Docker("stop", web.Name)
	u.Docker("rm", web.Name)
	h.Has(t, s.OK("docker_wait", h.Args{"container": web.Name, "until": "exited"}), "Done", "was removed")
	h.Has(t, s.OK("docker_wait", h.Args{"container": web.Name, "until": "running"}), "Gave up", "was removed")
	got := s.OK("docker_events", h.Args{"container": web.Name, "since": "52w", "until": "2999-01-01"})
	h.InOrder(t, got, web.Name+" healthy", web.Name+" stopped (signal 15, exit ", web.Name+" removed", "history reaches back only to")
	h.Lacks(t, got, "exec", "plum", "private-remark", "killed")

	loop := h.Container(t, h.Spec{Name: "loop", Script: "exit 3", Edit: func(_ *container.Config, host *container.HostConfig) {
		host.RestartPolicy = container.RestartPolicy{Name: "on-failure", MaximumRetryCount: 2}
	}})
	loop.WaitStatus("exited")
	u.Context("other", h.Socket(t).URL)
	got = u.Run("call", "docker_events", "host=*", "container="+loop.Name)
	h.InOrder(t, got, h.Local+"/"+loop.Name, "exited (exit 3)", "[x")

	h.Has(t, s.OK("docker_events", h.Args{"container": loop.Name, "since": "2999-01-01"}), "No events.")
	h.Has(t, s.Fails("docker_events", h.Args{"container": strings.ToUpper(web.Name)}), "no container")
	h.Has(t, s.Fails("docker_events", h.Args{"since": "soon"}), "since: ")
}
