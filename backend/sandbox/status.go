package sandbox

import (
	"context"
	"fmt"
	"os"
	"strconv"
)

// The states of a server.
const (
	Running    = "running"
	Exited     = "exited"
	NotRunning = "not running"
	// External is the state of a server that has a URL and no container.
	External = "external"
	// Unknown is the state of a server whose host did not answer.
	Unknown = "unknown"
)

// Status is how a server is doing.
type Status struct {
	State string
	// Containers names those that are running.
	Containers []string
	// ExitCode is set for Exited, and Err for Unknown.
	ExitCode int
	Err      error
}

// String is "running", "exited (3)" and so on.
func (s Status) String() string {
	if s.State == Exited {
		return fmt.Sprintf("%s (%d)", s.State, s.ExitCode)
	}
	return s.State
}

// Status gives the state of each named server. It dials only hosts that containers were started on.
func (r *Runtime) Status(ctx context.Context, names ...string) map[string]Status {
	states := map[string]Status{}
	set, err := r.source.Load()
	if err != nil {
		for _, name := range names {
			states[name] = Status{State: Unknown, Err: err}
		}
		return states
	}
	found := r.survey(ctx, r.usedBy(set, names...))
	for _, name := range names {
		if err := found.failed[HostOf(set, set.Config.Servers[name])]; err != nil {
			states[name] = Status{State: Unknown, Err: err}
		} else {
			states[name] = r.status(ctx, name, found.of(name))
		}
	}
	return states
}

func (r *Runtime) status(ctx context.Context, name string, containers []owned) Status {
	status := Status{State: NotRunning}
	recorded, _ := os.ReadFile(r.owner.exitFile(name))
	if code, err := strconv.Atoi(string(recorded)); err == nil {
		status = Status{State: Exited, ExitCode: code}
	}
	var running []string
	for _, c := range containers {
		if c.State == "running" && !c.relay() {
			running = append(running, c.Name)
		} else if c.State == "exited" && c.lasting() {
			if details, err := c.at.Inspect(ctx, c.ID); err == nil {
				status = Status{State: Exited, ExitCode: details.State.ExitCode}
			}
		}
	}
	if running != nil {
		return Status{State: Running, Containers: running}
	}
	return status
}
