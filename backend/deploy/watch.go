package deploy

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"mcpops/backend/containers"
	"mcpops/backend/engine"
	"mcpops/backend/gate"
	"mcpops/backend/logs"
	"mcpops/backend/output"
)

const (
	watchEvery              = 100 * time.Millisecond
	lastLines, lastLineSize = 20, 4 << 10
)

// Fate is what became of a container after its start.
type Fate int

// The fates.
const (
	// Up has no health check, and has run for the settle time.
	Up Fate = iota
	Healthy
	// Starting had no verdict from its health check by the deadline.
	Starting
	Unhealthy
	// Exited includes a container that its restart policy has started again.
	Exited
)

// Patience is how long to watch a container.
type Patience struct {
	// Settle is how long one without a health check must stay up.
	Settle time.Duration
	// Health is how long one with a health check may take to pass it.
	Health time.Duration
	// ForExit is for a job: it is watched for all of Settle, whatever its health check says meanwhile.
	ForExit bool
}

// UsualPatience fits inside the minute that clients give a call.
func UsualPatience() Patience { return Patience{Settle: time.Second, Health: 30 * time.Second} }

// Outcome is what [Watch] saw.
type Outcome struct {
	Fate      Fate
	Container *engine.Container
	// Summary follows the container's name: "is healthy", "exited with code 3".
	Summary string
	// Evidence is the last health check and log lines, masked. It is empty if all is well.
	Evidence string
}

// Good reports whether the container is up or healthy.
func (o Outcome) Good() bool { return o.Fate == Up || o.Fate == Healthy }

// Failed reports whether the container is unhealthy, or ended other than as a job that is done.
func (o Outcome) Failed() bool {
	s := o.Container.State
	return o.Fate == Unhealthy || o.Fate == Exited && (s.ExitCode != 0 || s.Live())
}

// Published lists where a running container can be reached, to follow its summary.
func Published(c *engine.Container) string {
	var ports []string
	for _, p := range c.Ports {
		// A port on every address is listed for both IPv4 and IPv6, and once is enough.
		twin := p
		twin.Address = "0.0.0.0"
		repeated := p.Address == "::" && slices.Contains(c.Ports, twin)
		if p.Public > 0 && !repeated && c.State.Live() {
			ports = append(ports, fmt.Sprintf(", %s->%d/%s", net.JoinHostPort(p.Address, strconv.Itoa(p.Public)), p.Private, p.Protocol))
		}
	}
	slices.Sort(ports)
	return strings.Join(ports, "")
}

// Watch follows a container that has just been started, until its fate is known.
func Watch(ctx context.Context, t *gate.Target, id string, p Patience) (Outcome, error) {
	began := time.Now()
	c, err := t.Container(ctx, id)
	for reported := began; err == nil; c, err = t.Reader.Inspect(ctx, id) {
		if o, known := judge(c, time.Since(began), p); known {
			if !o.Good() {
				o.Evidence = evidence(ctx, t, c)
			}
			return o, nil
		}
		if time.Since(reported) >= time.Second {
			reported = time.Now()
			t.Progress("%s is %s", c.Name, containers.State(c.State))
		}
		select {
		case <-ctx.Done():
			return Outcome{}, ctx.Err()
		case <-time.After(watchEvery):
		}
	}
	return Outcome{}, err
}

func judge(c *engine.Container, waited time.Duration, p Patience) (o Outcome, known bool) {
	is := func(fate Fate, format string, args ...any) (Outcome, bool) {
		return Outcome{Fate: fate, Container: c, Summary: fmt.Sprintf(format, args...)}, true
	}
	switch s := c.State; {
	case s.OOMKilled && s.Status != "running":
		return is(Exited, "ran out of memory and exited with code %d", s.ExitCode)
	case s.Status == "restarting":
		return is(Exited, "exited with code %d, and its restart policy keeps starting it", s.ExitCode)
	case !s.Live():
		return is(Exited, "exited with code %d", s.ExitCode)
	case s.Restarts > 0:
		// The engine forgets the code as it starts the container again.
		return is(Exited, "exited, and its restart policy keeps starting it")
	case waited < p.Settle && (s.Health == nil || p.ForExit):
		// It may yet exit.
	case s.Health == nil:
		return is(Up, "is up after %s (no health check)", p.Settle)
	case s.Health.Status == "healthy":
		return is(Healthy, "is healthy")
	case s.Health.Status == "unhealthy":
		return is(Unhealthy, "is unhealthy")
	case waited >= p.Health:
		return is(Starting, "is running, but not yet healthy after %s", p.Health)
	}
	return Outcome{}, false
}

func evidence(ctx context.Context, t *gate.Target, c *engine.Container) string {
	var text string
	if h := c.State.Health; h != nil && len(h.Checks) > 0 && c.State.Live() {
		last := h.Checks[len(h.Checks)-1]
		text = fmt.Sprintf("Last health check (exit %d): %s\n", last.ExitCode, output.Head(t.Masker().Text(strings.TrimSpace(last.Output)), 500))
	}
	lines, err := logs.Read(ctx, []logs.Source{containers.LogSource(t, c)}, logs.Query{Tail: lastLines, MaxBytes: lastLineSize})
	if err != nil {
		return text + "Its log cannot be read: " + err.Error()
	}
	return text + "Last lines:\n" + lines
}
