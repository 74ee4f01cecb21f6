package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"mcpops/e2e/harness"
)

func TestAPI(t *testing.T) {
	u := harness.NewUser(t)
	var hosts []string
	for i := range 49 {
		hosts = append(hosts, fmt.Sprintf(`"dead%d":{"url":%q}`, i, harness.Silent(t).URL))
	}
	u.Write(u.ConfigFile, `{"version":1,"hosts":{`+strings.Join(hosts, ",")+`}}`)
	const entry = `{"time":"2026-01-01T00:00:00Z","client":"assistant","host":"local","tool":"docker_inspect","arguments":{"container":"web"},"outcome":"ok","durationMs":1}` + "\n"
	u.Write(strings.Replace(u.ConfigFile, "config.json", "audit.jsonl", 1), strings.Repeat(entry, 100_000))
	report := func(name string, measured, limit time.Duration) {
		figure[time.Duration]{name: name, measured: measured, limit: limit}.report()
	}

	var ui *harness.UI
	report("ui: spawn to hosts, 49 of them dead", medians(5, func() {
		ui = u.UI(u.Plugin)
		ui.Get("/api/hosts")
	})[0], 500*time.Millisecond)
	times := medians(9, func() { ui.Get("/api/audit") }, func() { ui.Get("/api/audit?text=nowhere") })
	report("ui: a page of 100,000 audit entries", times[0], 100*time.Millisecond)
	report("ui: search of 100,000 audit entries", times[1], 500*time.Millisecond)

	until := ui.Stream("GET /api/events")
	until("audit")
	report("ui: a call to its event", medians(9, func() {
		u.Run("call", "list_sessions")
		until("audit")
	})[0], time.Second)
}
