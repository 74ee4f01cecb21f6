package triage

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"gotest.tools/v3/assert"

	"mcpops/backend/engine"
	"mcpops/backend/logs"
)

// These are the cases that take hours to come about, or a newer engine. The rest are real incidents, in e2e.
func TestRules(t *testing.T) {
	now := time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)
	ago := func(d time.Duration) time.Time { return now.Add(-d) }
	facts := func(policy string, state engine.State, events ...engine.Event) *Facts {
		c := &engine.Container{Created: ago(time.Hour), RestartPolicy: policy, State: state}
		return &Facts{Now: now, Runs: engine.RunsOf(c, events), Container: c}
	}
	killed := engine.State{Status: "exited", ExitCode: 137, FinishedAt: ago(time.Minute)}
	for _, c := range []struct {
		facts    *Facts
		severity Severity
		says     string
	}{
		{facts("no", killed), Note, "usual after docker stop"},
		{facts("unless-stopped", killed), Note, "stopped on purpose"},
		{facts("no", killed, engine.Event{Action: "die", Time: ago(time.Minute)}), Failure, "no request to stop it"},
		{
			facts("no", engine.State{Status: "exited", ExitCode: 1, FinishedAt: now}, engine.Event{Action: "kill", Time: now, Attributes: map[string]string{"signal": "1"}}),
			Failure, "exit code 1",
		},
		{facts("always", engine.State{Status: "running", Restarts: 12, StartedAt: ago(2 * time.Minute)}), Failure, "crash loop: restarted 12 times"},
		{
			// Days of good service, and then a loop.
			facts("always", engine.State{Status: "running", Restarts: 2, StartedAt: ago(5 * time.Second)}, engine.Event{Action: "start", Time: ago(99 * time.Hour)},
				engine.Event{Action: "die", Time: ago(20 * time.Second)}, engine.Event{Action: "start", Time: ago(19 * time.Second)}, engine.Event{Action: "die", Time: ago(6 * time.Second)}),
			Failure, "crash loop",
		},
		{facts("no", engine.State{Status: "exited", ExitCode: 1, OOMKilled: true}), Failure, "a process in it was killed"},
		{facts("no", engine.State{Status: "running", OOMKilled: true}), Warning, "a process in it was killed"},
		{facts("always", engine.State{Status: "running", Restarts: 12, StartedAt: ago(55 * time.Minute)}), Note, "up for 55m"},
		{
			facts("no", engine.State{Status: "created", ExitCode: 128, Error: "failed to set up container networking: driver failed programming external " +
				"connectivity on endpoint web (0a1b): failed to bind host port for 0.0.0.0:8080:172.17.0.2:80/tcp: address already in use"}),
			Failure, "port 8080 was taken",
		},
	} {
		findings := examine(c.facts)
		assert.Assert(t, len(findings) > 0, c.says)
		assert.Check(t, findings[0].Severity == c.severity && strings.Contains(findings[0].Summary, c.says), "%+v lacks %q", findings[0], c.says)
	}
}

func TestReportsKeepToTheirSize(t *testing.T) {
	long := strings.Repeat("é", 300)
	var patients []patient
	for i := range 200 {
		f := &Facts{Gaps: []string{fmt.Sprint(i, long), long}, LogTail: 9, Container: &engine.Container{
			ID: "0a1b", Name: fmt.Sprint(strings.Repeat("n", 60), i), State: engine.State{Status: "restarting", ExitCode: 137, OOMKilled: true},
		}}
		for _, text := range []string{"no space left on device", "PHP Fatal error", "too many open files", "can't fork", "OutOfMemoryError", "server reached max_children"} {
			f.Log = append(f.Log, &logs.Group{Text: text + long, Level: logs.Error, Count: 1, Trace: []string{long, long}})
		}
		patients = append(patients, admit(f))
	}
	one := containerReport("host", patients[0]).text
	assert.Assert(t, len(one) <= containerBytes && strings.Contains(one, "killed for memory"), one)
	all := groupReport("host", patients, true).text
	assert.Assert(t, len(all) <= groupBytes && strings.Contains(all, "[truncated: ") && strings.Contains(all, "killed for memory"), all)
}
