package triage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mcpops/backend/compose"
	"mcpops/backend/containers"
	"mcpops/backend/engine"
	"mcpops/backend/plain"
)

func failingHealthCheck(f *Facts) *Finding {
	h := f.State.Health
	if h == nil || !f.is("running") || f.looping() || len(h.Checks) == 0 {
		return nil
	}
	last := h.Checks[len(h.Checks)-1]
	evidence := []string{fmt.Sprintf("the check exited %d: %s", last.ExitCode, cmp.Or(strings.TrimSpace(plain.Text(last.Output)), "no output"))}
	switch {
	case f.unhealthy():
		if len(f.HealthCommand) > 1 {
			evidence = append(evidence, "the check is: "+strings.Join(f.HealthCommand[1:], " "))
		}
		return &Finding{
			Severity: Failure, Summary: fmt.Sprintf("unhealthy: its health check has failed %d times in a row", h.FailingStreak),
			Evidence: evidence, Lines: f.errors(), Next: "fix what the check reports, or the check itself",
		}
	case last.ExitCode != 0 && h.Status == "starting":
		return &Finding{Severity: Note, Summary: "still starting: its health check has not passed yet", Evidence: evidence, Next: "docker_wait until=healthy"}
	default:
		return nil
	}
}

func dependencyDown(f *Facts) *Finding {
	// A project that was stopped, or a job that has done its work, misses nothing.
	if f.is("exited") && !f.failing() {
		return nil
	}
	for _, d := range compose.Dependencies(f.Container) {
		if down := downService(f.Siblings, d.Service, d.Condition == compose.Completed); down != nil && (!f.is("created") || down.State.Status != "created") {
			finding := dependsOn(down, "depends on")
			if finding.Lines = f.errors(); !f.failing() && !f.unhealthy() {
				finding.Severity = Warning
			}
			return finding
		}
	}
	// Without depends_on, all that ties two services is an error of one that names the other.
	for _, g := range f.errors() {
		words := strings.FieldsFunc(g.Text, func(r rune) bool { return strings.ContainsRune(` "'():,/@=[]`, r) })
		for _, other := range f.Siblings {
			service := other.Labels[compose.ServiceLabel]
			if down := downService(f.Siblings, service, false); down != nil && (slices.Contains(words, service) || slices.Contains(words, other.Name)) {
				finding := dependsOn(down, "its errors name")
				finding.Severity, finding.Lines = Warning, append(finding.Lines, g)
				return finding
			}
		}
	}
	return nil
}

func dependsOn(down *engine.Container, relation string) *Finding {
	return &Finding{
		Severity: Failure, Summary: fmt.Sprintf("%s %s, which is down: %s", relation, down.Name, containers.State(down.State)),
		Because: down.Name, Next: "see to " + down.Name + " first",
	}
}

// downService returns a container of a service if none of them is doing its work.
func downService(siblings []*engine.Container, service string, isJob bool) (down *engine.Container) {
	for _, c := range siblings {
		if c.Labels[compose.ServiceLabel] != service || compose.OneOff(c) {
			continue
		}
		s := c.State
		working := s.Status == "running" && (s.Health == nil || s.Health.Status != "unhealthy")
		if working || isJob && s.Status == "exited" && s.ExitCode == 0 {
			return nil
		}
		down = c
	}
	return down
}
