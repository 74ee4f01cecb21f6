package bench

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/docker/docker/api/types/container"
	"gotest.tools/v3/assert"

	"mcpops/e2e/harness"
)

const (
	failure = "echo 'FATAL cannot read config.yml'\n"
	noise   = `seq 5000 | sed 's|.*|2027-01-02T12:00:00Z INFO served GET /orders/& to 10.0.0.7 in 4ms|'` + "\n"
)

// ownOnly returns an endpoint that answers after a delay, and lists only the test's containers.
func ownOnly(t *testing.T, delay time.Duration) string {
	t.Helper()
	own := fmt.Sprintf(`{"label":["%s=%s"]}`, harness.Label, harness.Prefix(t))
	return harness.Intercept(t, func(w http.ResponseWriter, r *http.Request, engine http.Handler) {
		time.Sleep(delay)
		if query := r.URL.Query(); strings.HasSuffix(r.URL.Path, "/containers/json") {
			query.Set("filters", own)
			r.URL.RawQuery = query.Encode()
		}
		engine.ServeHTTP(w, r)
	})
}

func TestTriageOfAContainer(t *testing.T) {
	c := harness.Container(t, harness.Spec{Script: failure + noise + "exit 1", Exits: true})
	u := harness.NewUser(t)
	diagnose := newCall(t, serve(u), "docker_diagnose", harness.Args{"container": c.Name})
	diagnose.run()
	harness.Has(t, diagnose.text(), "config.yml")
	byHand := size(len(u.Docker("inspect", c.Name)) + len(u.Docker("logs", "--tail", "200", c.Name)))
	figure[size]{
		name: "diagnosis under noise, size", measured: size(len(diagnose.text())),
		against: "inspect + logs", baseline: byHand, goal: "0.1x, 2 KB", limit: min(2*kb, byHand/10),
	}.report()
}

func TestTriageOfAHost(t *testing.T) {
	for range 195 {
		harness.Container(t, harness.Spec{Script: "seq 100"})
	}
	for range 5 {
		harness.Container(t, harness.Spec{Script: failure + noise + "exit 1", Exits: true})
	}
	diagnose := newCall(t, serve(harness.NewUserOf(t, ownOnly(t, 0))), "docker_diagnose", harness.Args{})
	took := medians(5, diagnose.run)[0]
	harness.Has(t, diagnose.text(), "5 of 200", "config.yml")
	figure[time.Duration]{name: "report on 200, 5 faults", measured: took, limit: time.Second}.report()
	figure[size]{name: "report on 200, 5 faults, size", measured: size(len(diagnose.text())), limit: 4 * kb}.report()

	harness.Container(t, harness.Spec{Edit: func(_ *container.Config, host *container.HostConfig) { host.Memory = 64 << 20 }})
	figure[time.Duration]{name: "the same, sampling stats", measured: medians(3, diagnose.run)[0], limit: 3 * time.Second}.report()
}

func TestTriageOfHosts(t *testing.T) {
	const count, delay = 20, 100 * time.Millisecond
	harness.Container(t, harness.Spec{Script: failure + "exit 1", Exits: true})
	u := harness.NewUserOf(t, ownOnly(t, delay))
	for i := range count - 1 {
		u.Context(fmt.Sprint("host", i), ownOnly(t, delay))
	}
	wire := serve(u)
	one, all := newCall(t, wire, "docker_diagnose", harness.Args{}), newCall(t, wire, "docker_diagnose", harness.Args{"host": "*"})
	times := medians(5, one.run, all.run)
	assert.Equal(t, strings.Count(all.text(), "config.yml"), count)
	figure[time.Duration]{
		name: "report on 20 hosts", measured: times[1], against: "one of them", baseline: times[0], goal: "1.5x", limit: times[0] * 3 / 2,
	}.report()
}
