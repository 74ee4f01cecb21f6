package bench

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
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

// rawReport makes the five requests of a report on a host with one failed container, in the report's order, and drops the answers.
func rawReport(t *testing.T, endpoint, id string) func() {
	t.Helper()
	client := &http.Client{Transport: (&harness.Daemon{Socket: strings.TrimPrefix(endpoint, "unix://")}).Transport()}
	get := func(path string) {
		r := newRequest(t, path)
		r.client = client
		r.run()
	}
	return func() {
		var group sync.WaitGroup
		group.Go(func() {
			now := time.Now()
			get("/info")
			get(fmt.Sprintf("/events?since=1&until=%d&filters=%s", now.Unix(), url.QueryEscape(`{"event":["start","kill","stop","oom","die"]}`)))
		})
		get("/containers/json?all=1")
		get("/containers/" + id + "/json")
		group.Wait()
		get("/containers/" + id + "/logs?stdout=1&stderr=1&timestamps=1&tail=50000")
	}
}

// The hosts are all one engine, whose work for them adds up as that of real hosts would not. The raw requests show how much.
func TestTriageOfHosts(t *testing.T) {
	const count, delay = 20, 100 * time.Millisecond
	c := harness.Container(t, harness.Spec{Script: failure + "exit 1", Exits: true})
	first := ownOnly(t, delay)
	u, raw := harness.NewUserOf(t, first), []func(){rawReport(t, first, c.ID)}
	for i := range count - 1 {
		endpoint := ownOnly(t, delay)
		u.Context(fmt.Sprint("host", i), endpoint)
		raw = append(raw, rawReport(t, endpoint, c.ID))
	}
	rawAll := func() {
		var group sync.WaitGroup
		for _, report := range raw {
			group.Go(report)
		}
		group.Wait()
	}
	wire := serve(u)
	one, all := newCall(t, wire, "docker_diagnose", harness.Args{}), newCall(t, wire, "docker_diagnose", harness.Args{"host": "*"})
	times := medians(5, one.run, all.run, raw[0], rawAll)
	assert.Equal(t, strings.Count(all.text(), "config.yml"), count)
	figure[time.Duration]{
		name: "report on 20 hosts", measured: times[1], against: "one of them", baseline: times[0], goal: "1.5x", limit: times[0] * 3 / 2,
	}.report()
	row("its requests on the raw API", format(times[3]), format(times[2])+" one of them", "", "")
}
