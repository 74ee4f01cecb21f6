package events

import (
	"strings"
	"testing"
	"time"

	"gotest.tools/v3/assert"

	"mcpops/backend/engine"
)

func TestFold(t *testing.T) {
	for actions, want := range map[string]string{
		"create,attach,start,exec_start: ls":           "created and started",
		"kill=15,kill=9,die=137,stop":                  "stopped (signal 15, signal 9, exit 137)",
		"create,wait,create,destroy":                   "created; removed",
		"kill=15,stop,die=0":                           "stopped (signal 15, exit 0)",
		"kill=9,die=137,destroy":                       "killed (signal 9, exit 137); removed",
		"kill=15,die=0,stop,start,restart":             "restarted (signal 15, exit 0)",
		"kill=1,wait,die=1":                            "signalled (signal 1); exited (exit 1)",
		"kill=28,wait,kill=9,die=137,stop":             "stopped (signal 28, signal 9, exit 137)",
		"kill=28,wait,die=1":                           "signalled (signal 28); exited (exit 1)",
		"kill=15,health_status: unhealthy,stop,die=0":  "stopped (signal 15, exit 0)",
		"kill=1,health_status: unhealthy,die=1":        "signalled (signal 1); unhealthy; exited (exit 1)",
		"oom,die=137":                                  "exited (OOM, exit 137)",
		"die=137,oom":                                  "exited (exit 137, OOM)",
		"oom,wait,die=0":                               "had a process killed for memory (OOM); exited (exit 0)",
		"die=1,start,die=2,start,die=1,start,die=1":    "exited (exit 1, exit 2), started [x3 to 00:00:00]; exited (exit 1)",
		"health_status: healthy,die=password=whatever": "healthy; exited (exit -1)",
	} {
		var history []engine.Event
		now := time.Unix(0, 0).UTC()
		for action := range strings.SplitSeq(actions, ",") {
			if action == "wait" {
				now = now.Add(time.Minute)
				continue
			}
			action, n, _ := strings.Cut(action, "=")
			history = append(history, engine.Event{Time: now, Type: "container", ID: "a", Action: action, Attributes: map[string]string{"signal": n, "exitCode": n}})
		}
		var got []string
		for _, l := range fold(history) {
			got = append(got, l.text())
		}
		assert.Check(t, strings.Join(got, "; ") == want, "%s gave %q", actions, got)
	}
}

func TestRenderKeepsNewest(t *testing.T) {
	var lines []line
	for i := range 100 {
		lines = append(lines, line{subject: "web", steps: []step{{what: started}}, count: 1, first: time.Unix(int64(i), 0).UTC()})
	}
	assert.Equal(t, render(lines, 30), `[truncated: 98 earlier lines; get them with until=1970-01-01T00:01:38Z]
# 1970-01-01 UTC
00:01:38 web started
00:01:39 web started`)
}
