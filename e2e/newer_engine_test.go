package e2e

import (
	"io"
	"net/http"
	"regexp"
	"testing"

	"github.com/docker/docker/api/types/versions"
	"github.com/docker/docker/pkg/stdcopy"
	"gotest.tools/v3/assert"

	"mcpops/e2e/harness"
)

// newerEngine fakes an engine with API 1.52 and cgroup v2, which refuses old
// clients as Docker 29 does. Its one container's log breaks off with an error.
func newerEngine(t *testing.T) string {
	t.Helper()
	mux := http.NewServeMux()
	mux.HandleFunc("/_ping", func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Api-Version", "1.52") })
	handle := func(path string, handler http.HandlerFunc) {
		mux.HandleFunc("GET /{version}"+path, func(w http.ResponseWriter, r *http.Request) {
			if versions.LessThan(r.PathValue("version")[1:], "1.44") {
				http.Error(w, "client version is too old", http.StatusBadRequest)
				return
			}
			handler(w, r)
		})
	}
	for path, file := range map[string]string{"/containers/json": "list", "/containers/{id}/json": "inspect", "/containers/{id}/stats": "stats"} {
		handle(path, func(w http.ResponseWriter, r *http.Request) {
			http.ServeFile(w, r, "testdata/engine-1.52/"+file+".json")
		})
	}
	handle("/containers/{id}/logs", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/vnd.docker.multiplexed-stream")
		_, _ = io.WriteString(stdcopy.NewStdWriter(w, stdcopy.Stdout), "2026-01-02T04:00:00.000000000Z listening on :80\n")
		_, _ = io.WriteString(stdcopy.NewStdWriter(w, stdcopy.Systemerr), "Error grabbing logs: invalid character\n")
	})
	return harness.FakeEngine(t, mux)
}

func TestNewerEngine(t *testing.T) {
	t.Parallel()
	old := harness.Container(t, harness.Spec{Created: true})
	u := harness.NewUser(t)
	u.Context("new", newerEngine(t))
	s := u.Serve()
	api := harness.Args{"host": "new", "container": "api"}

	t.Run("each host has its own version", func(t *testing.T) {
		harness.Has(t, s.For(t).OK("docker_list_containers", harness.Args{"host": "new"}), "api", "example/api:2", "healthy", "8080")
		harness.Has(t, s.For(t).OK("docker_list_containers", harness.Args{"host": harness.Local, "name": old.Name}), old.Name)
	})
	t.Run("inspect needs no dropped field", func(t *testing.T) {
		harness.Has(t, s.For(t).OK("docker_inspect", api), "backend", "192.0.2.7", "8080", `"oomKilled":true`)
	})
	t.Run("full inspect keeps unknown fields", func(t *testing.T) {
		harness.Has(t, s.For(t).OK("docker_inspect", harness.Args{"host": "new", "container": "api", "full": true}), "overlayfs")
	})
	t.Run("stats on cgroup v2", func(t *testing.T) {
		// 300 MiB in use, less 177 MiB of inactive cache; a quarter of one of four cores.
		stats := s.For(t).OK("docker_stats", api)
		for _, figure := range []string{`\b123(\.0+)? ?MiB`, `\b25(\.0+)?%`} {
			assert.Check(t, regexp.MustCompile(figure).MatchString(stats), "no %s in:\n%s", figure, stats)
		}
	})
	t.Run("an error frame in mid-stream", func(t *testing.T) {
		harness.Has(t, s.For(t).OK("docker_get_logs", api), "listening on :80", "invalid character")
	})
}
