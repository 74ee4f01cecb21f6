package bench

import (
	"context"
	"net"
	"net/http"
	"testing"
	"time"

	"mcpops/e2e/harness"
)

func TestSSH(t *testing.T) {
	const roundTrip = 50 * time.Millisecond
	label, listPath := fleet(t, 10)
	u := harness.NewUser(t)
	u.SSHContext("far").Delay(roundTrip)
	list := newCall(t, serve(u), "docker_list_containers", harness.Args{"host": "far", "label": label})

	// The least that the list can cost: one request over as slow a link, with no SSH.
	link, raw := harness.Socket(t), newRequest(t, listPath)
	link.Delay(roundTrip)
	raw.client.Transport = &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", link.Addr)
	}}

	times := medians(30, list.run, raw.run)
	harness.Has(t, list.text(), harness.Name(t, "web-9"))
	figure[time.Duration]{
		name: "warm list over SSH, 50 ms link", measured: times[0],
		against: "raw API, 50 ms link", baseline: times[1], goal: "one round trip", limit: 65 * time.Millisecond,
	}.report()
}
