package triage

import (
	"cmp"
	"fmt"
	"strings"

	"mcpops/backend/plain"
)

func failingHealthCheck(f *Facts) *Finding {
	h := f.State.Health
	if h == nil || !f.is("running") || f.looping() || len(h.Checks) == 0 {
		return nil
	}
	last := h.Checks[len(h.Checks)-1]
	evidence := []string{fmt.Sprintf("the check exited %d: %s", last.ExitCode, cmp.Or(strings.Join(strings.Fields(plain.Text(last.Output)), " "), "no output"))}
	switch {
	case f.unhealthy():
		if len(f.HealthCommand) > 1 {
			evidence = append(evidence, "the check is: "+strings.Join(f.HealthCommand[1:], " "))
		}
		return &Finding{
			Severity: Failure, Summary: fmt.Sprintf("unhealthy: its health check has failed %s", times(h.FailingStreak)),
			Evidence: evidence, Lines: f.errors(), Next: "fix what the check reports, or the check itself",
		}
	case last.ExitCode != 0 && h.Status == "starting":
		return &Finding{Severity: Note, Summary: "still starting: its health check has not passed yet", Evidence: evidence, Next: "docker_wait until=healthy"}
	case last.ExitCode != 0:
		return &Finding{Severity: Note, Summary: "its latest health check failed, too few times yet to make it unhealthy", Evidence: evidence}
	default:
		return nil
	}
}
