package e2e

import (
	"net/http"
	"strings"
	"testing"

	"mcpops/backend/policy"
	h "mcpops/e2e/harness"
)

func TestGrepEveryContainer(t *testing.T) {
	t.Parallel()
	mark := h.Name(t, "mark")
	say := func(spec h.Spec) *h.Instance {
		spec.Exits, spec.Script = true, `echo "`+mark+` with $DB_PASSWORD"`
		return h.Container(t, spec)
	}
	web, db := say(h.Spec{Name: "web", Env: []string{"DB_PASSWORD=plum-tractor-violet"}}), say(h.Spec{Name: "db", TTY: true})
	server := say(h.Spec{Name: "server", Labels: map[string]string{policy.HostedLabel: "notes"}})

	// Other containers on the engine are not this test's to read.
	u := h.NewUserOf(t, h.Intercept(t, func(w http.ResponseWriter, r *http.Request, engine http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/containers/json") {
			query := r.URL.Query()
			query.Set("filters", `{"name":{"`+h.Prefix(t)+`":true}}`)
			r.URL.RawQuery = query.Encode()
		}
		engine.ServeHTTP(w, r)
	}))
	u.Context("down", "unix://"+h.TempDir(t)+"/none.sock")
	s := u.Serve()

	got := s.OK("docker_get_logs", h.Args{"grep": mark})
	h.InOrder(t, got, "searched 2 containers", " "+web.Name+"| "+mark+" with ***REDACTED***", " "+db.Name+"| "+mark)
	h.Lacks(t, got, server.Name)
	h.Has(t, s.OK("docker_get_logs", h.Args{"grep": "plum-t"}), "0 of 2 lines matched")
	h.Has(t, s.OK("docker_get_logs", h.Args{"grep": mark, "host": "*"}), "local/"+web.Name+"|", "down: nothing is listening")

	h.Has(t, s.Fails("docker_get_logs", nil), "give container or project")
	h.Has(t, s.Fails("docker_get_logs", h.Args{"host": "*", "container": web.Name}), "takes one host")
}
