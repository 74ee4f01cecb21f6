package triage

import (
	"slices"
	"strings"

	"mcpops/backend/compose"
	"mcpops/backend/containers"
	"mcpops/backend/logs"
)

func dependencyDown(f *Facts) *Finding {
	// A project that was stopped, or a job that has done its work, misses nothing.
	if f.is("exited") && !f.failing() {
		return nil
	}
	errors := f.errors()
	troubled := f.failing() || f.unhealthy() || len(errors) > 0
	chain := f.chain(troubled, map[*Facts]bool{f: true})
	if len(chain) > 0 && (troubled || chain[0].down(false)) && (!f.is("created") || !chain[len(chain)-1].is("created")) {
		finding := dependsOn(chain, "depends on")
		if finding.Lines = errors; f.failing() || f.unhealthy() {
			finding.Severity = Failure
		}
		return finding
	}
	// Without depends_on, all that ties two services is an error of one that names the other.
	for _, g := range errors {
		words := strings.FieldsFunc(g.Text, func(r rune) bool { return strings.ContainsRune(` "'():,/@=[]`, r) })
		for _, other := range f.Siblings {
			service := other.Labels[compose.ServiceLabel]
			if !slices.Contains(words, service) && !slices.Contains(words, other.Name) || service == f.Labels[compose.ServiceLabel] {
				continue
			}
			if replicas := f.replicas(service); len(replicas) > 0 && !slices.ContainsFunc(replicas, func(r *Facts) bool { return !r.down(true) }) {
				finding := dependsOn(replicas[:1], "its errors name")
				finding.Lines = []*logs.Group{g}
				return finding
			}
		}
	}
	for _, d := range compose.Dependencies(f.Container) {
		if troubled && d.Condition != compose.Completed && len(f.replicas(d.Service)) == 0 {
			return &Finding{Severity: Warning, Summary: "depends on the service " + clip(d.Service, gapWidth) + ", which has no container", Next: "docker compose up creates it"}
		}
	}
	return nil
}

// chain follows depends_on to the furthest service that is down. It is empty if none is.
func (f *Facts) chain(troubled bool, seen map[*Facts]bool) []*Facts {
	for _, d := range compose.Dependencies(f.Container) {
		replicas := f.replicas(d.Service)
		if len(replicas) == 0 || seen[replicas[0]] {
			continue
		}
		next := replicas[0]
		seen[next] = true
		if d.Condition == compose.Completed && !next.failing() && !next.is("created") {
			continue
		}
		rest := next.chain(troubled, seen)
		if len(rest) > 0 || !slices.ContainsFunc(replicas, func(r *Facts) bool { return !r.down(troubled || d.Condition == compose.Healthy) }) {
			return append([]*Facts{next}, rest...)
		}
	}
	return nil
}

func (f *Facts) replicas(service string) []*Facts {
	return slices.DeleteFunc(slices.Clone(f.Siblings), func(c *Facts) bool {
		return c == f || c.Labels[compose.ServiceLabel] != service || compose.OneOff(c.Container)
	})
}

// down reports whether a container is not doing its work. Without events, a job that has finished
// looks like a server that was stopped, and counts as one only if it is missed.
func (f *Facts) down(missed bool) bool {
	if f.is("exited") && f.State.ExitCode == 0 && !f.stoppedOnPurpose() {
		return missed && !f.endedByItself()
	}
	return !f.is("running") || f.unhealthy() || f.looping()
}

func dependsOn(chain []*Facts, relation string) *Finding {
	root := chain[len(chain)-1]
	state := containers.State(root.State)
	if root.looping() {
		state = "in a crash loop"
	}
	finding := &Finding{Severity: Warning, Because: root.Name, Summary: relation + " " + root.Name, Next: "see to " + root.Name + " first"}
	if len(chain) > 1 {
		finding.Summary = relation + " " + chain[0].Name + ", and through it on " + root.Name
		if chain[0].failing() || chain[0].unhealthy() || chain[1].down(false) && chain[0].State.Live() {
			finding.Because = chain[0].Name
		}
	}
	finding.Summary += ", which is down: " + state
	return finding
}
