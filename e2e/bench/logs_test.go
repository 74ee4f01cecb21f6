package bench

import (
	"fmt"
	"testing"
	"time"

	"gotest.tools/v3/assert"

	"mcpops/e2e/harness"
)

// accessLog runs a container that writes an error and then lines of about 100
// bytes, no two alike. One line in a hundred holds its password.
func accessLog(t *testing.T, lines int) (name, path string) {
	t.Helper()
	c := harness.Container(t, harness.Spec{Exits: true, Env: []string{"DB_PASSWORD=plum-tractor-violet"}, Script: fmt.Sprintf(`
		echo "ERROR login with $DB_PASSWORD refused"
		awk 'BEGIN { for (i = 0; i < %d; i++)
			printf "level=info method=GET path=/api/orders/%%07d status=200 bytes=%%04d took=%%02dms %%s\n",
				i, i %% 9973, i %% 97, i %% 100 ? "agent=curl/8.5.0 hit" : ENVIRON["DB_PASSWORD"] }'`, lines)})
	return c.Name, "/containers/" + c.Name + "/logs?stdout=1&stderr=1&timestamps=1"
}

func TestLogsTail(t *testing.T) {
	name, path := accessLog(t, 5000)
	logs := newCall(t, serve(harness.NewUser(t)), "docker_get_logs", harness.Args{"container": name, "tail": 200})
	times := medians(300, logs.run, newRequest(t, path+"&tail=200").run)
	harness.Has(t, logs.text(), "/0004800 ", "/0004999 ", "***REDACTED***")
	figure[time.Duration]{
		name: "logs, tail 200, masked", measured: times[0],
		against: "raw API", baseline: times[1], goal: "+ 1.5 ms", limit: times[1] + 1500*time.Microsecond,
	}.report()
}

func TestLogsGrep(t *testing.T) {
	const lines = 1_060_000
	name, path := accessLog(t, lines)
	wire := serve(harness.NewUser(t))
	grep, raw := newCall(t, wire, "docker_get_logs", harness.Args{"container": name, "grep": "ERROR"}), newRequest(t, path)
	times := medians(3, grep.run, raw.run)
	harness.Has(t, grep.text(), "ERROR login with ***REDACTED*** refused")
	const frameAndTimestamp = 8 + 31
	assert.Assert(t, raw.size-lines*frameAndTimestamp >= 100*mb, "the log is too short: %s with framing", format(raw.size))
	figure[time.Duration]{
		name: "grep through 100 MB, masked", measured: times[0],
		against: "raw API", baseline: times[1], goal: "1.3x", limit: times[1] * 13 / 10,
	}.report()
	figure[size]{
		name: "grep through 100 MB, peak memory", measured: memory(t, plugin(t, wire), peakResident),
		against: "raw stream", baseline: raw.size, limit: 64 * mb,
	}.report()
}
