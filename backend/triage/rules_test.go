package triage

import (
	"strings"
	"testing"
	"time"

	"gotest.tools/v3/assert"

	"mcpops/backend/engine"
)

// These are the cases that take hours to come about, or a newer engine. The rest are real incidents, in e2e.
func TestRules(t *testing.T) {
	now := time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)
	ago := func(d time.Duration) time.Time { return now.Add(-d) }
	facts := func(policy string, state engine.State, events ...engine.Event) *Facts {
		return &Facts{Now: now, Events: events, Container: &engine.Container{Created: ago(time.Hour), RestartPolicy: policy, State: state}}
	}
	killed := engine.State{Status: "exited", ExitCode: 137, FinishedAt: ago(time.Minute)}
	for _, c := range []struct {
		facts    *Facts
		severity Severity
		says     string
	}{
		{facts("no", killed), Note, "no record of who sent the signal"},
		{facts("unless-stopped", killed), Note, "stopped on purpose"},
		{facts("no", killed, engine.Event{Action: "die"}), Failure, "did not come through Docker"},
		{
			facts("no", engine.State{Status: "exited", ExitCode: 1, FinishedAt: now}, engine.Event{Action: "kill", Time: now, Attributes: map[string]string{"signal": "1"}}),
			Failure, "exit code 1",
		},
		{facts("always", engine.State{Status: "running", Restarts: 12, StartedAt: ago(2 * time.Minute)}), Failure, "crash loop: restarted 12 times"},
		{facts("always", engine.State{Status: "running", Restarts: 12, StartedAt: ago(55 * time.Minute)}), Note, "up for 55m"},
		{
			facts("no", engine.State{Status: "created", ExitCode: 128, Error: "failed to set up container networking: driver failed programming external " +
				"connectivity on endpoint web (0a1b): failed to bind host port for 0.0.0.0:8080:172.17.0.2:80/tcp: address already in use"}),
			Failure, "port 8080 was taken",
		},
	} {
		findings := Examine(c.facts)
		assert.Assert(t, len(findings) > 0, c.says)
		assert.Check(t, findings[0].Severity == c.severity && strings.Contains(findings[0].Summary, c.says), "%+v lacks %q", findings[0], c.says)
	}
}
