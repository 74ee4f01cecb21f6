package bench

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"gotest.tools/v3/assert"

	"mcpops/backend/audit"
	"mcpops/e2e/browser"
	"mcpops/e2e/harness"
)

const (
	pageHosts   = 50
	pageEntries = 100_000
)

// crowdedUser has pageHosts hosts, of which one in five never answers, and pageEntries calls in the audit log.
func crowdedUser(t *testing.T) *harness.User {
	t.Helper()
	u := harness.NewUser(t)
	u.Run("host", "set", "default", "--access", "off")
	for i := range pageHosts - 1 {
		link := harness.Socket
		if i%5 == 0 {
			link = harness.Silent
		}
		u.Context(fmt.Sprintf("host%02d", i), link(t).URL)
	}
	var log strings.Builder
	start := time.Now().Add(-pageEntries * time.Second)
	for i := range pageEntries {
		assert.NilError(t, json.NewEncoder(&log).Encode(audit.Entry{
			Time: start.Add(time.Duration(i) * time.Second), Client: harness.ClientName, Host: harness.Local,
			Tool: "docker_inspect", Arguments: fmt.Appendf(nil, `{"container":"web-%06d"}`, i), Outcome: audit.OK,
		}))
	}
	u.Write(".docker/mcpops/audit.jsonl", log.String())
	return u
}

func TestPage(t *testing.T) {
	u := crowdedUser(t)
	tab, assistant := browser.Page(t, u), u.Serve()
	step := func(name string, args ...string) time.Duration {
		return time.Duration(harness.JSON[int64](t, tab.Do(name, args...))) * time.Millisecond
	}
	// untilShown counts from the start of a change to the frame that shows it.
	untilShown := func(selector, text string, change func()) time.Duration {
		tab.Do("watch", selector, text)
		start := time.Now()
		change()
		return time.UnixMilli(harness.JSON[int64](t, tab.Do("shownAt"))).Sub(start)
	}
	report := func(name string, limit time.Duration, sample func(round int) time.Duration) {
		var times []time.Duration
		for round := range 7 {
			times = append(times, sample(round))
		}
		figure[time.Duration]{name: name, measured: median(times), limit: limit}.report()
	}

	report("page: first paint of 50 hosts", 500*time.Millisecond, func(int) time.Duration {
		return step("load", tab.URL, "li", "host00")
	})
	report("page: longest frame in a scroll", 50*time.Millisecond, func(int) time.Duration { return step("scroll") })
	report("page: a host's change shows", time.Second, func(round int) time.Duration {
		host := fmt.Sprintf("host%02d", round)
		return untilShown("li[aria-label="+host+"]", "1 protected", func() { u.Run("host", "set", host, "--protect", "db") })
	})
	report("page: Activity of 100,000 opens", 500*time.Millisecond, func(int) time.Duration {
		tab.Do("go", "Connect")
		return step("turn", "Activity", "tbody", fmt.Sprintf("web-%06d", pageEntries-1))
	})
	report("page: a call shows", time.Second, func(round int) time.Duration {
		name := harness.Name(t, fmt.Sprint(round))
		return untilShown("tbody", name, func() { assistant.OK("docker_list_containers", harness.Args{"name": name}) })
	})
	report("page: search finds the oldest call", time.Second, func(round int) time.Duration {
		name := fmt.Sprintf("web-%06d", round)
		return untilShown("tbody", name, func() { tab.Do("search", name) })
	})
}
