package engine

import (
	"encoding/json"
	"slices"
	"time"
)

// Container is what the engine knows of one container.
type Container struct {
	ID, Name       string
	Image, ImageID string
	Created        time.Time
	State          State

	// Command is what runs: the entrypoint and its arguments.
	Command          []string
	HealthCommand    []string
	User, WorkingDir string
	Env              []string
	Labels           map[string]string
	TTY              bool

	RestartPolicy string
	StopSignal    Signal
	AutoRemove    bool
	Limits        Limits
	Ports         []Port
	Mounts        []Mount
	Networks      []Network
	Isolation     Isolation

	// Raw is the engine's whole record.
	Raw json.RawMessage
}

// State is how a container is doing.
type State struct {
	// Status is created, running, paused, restarting, removing, exited or dead.
	Status                string
	ExitCode              int
	OOMKilled             bool
	Error                 string
	StartedAt, FinishedAt time.Time
	Restarts              int
	// Health is nil without a health check.
	Health *Health
}

// Live reports whether the container has a process, or is about to get one again.
func (s State) Live() bool {
	return s.Status == "running" || s.Status == "paused" || s.Status == "restarting"
}

// LogStart returns a time between the lines of the latest run and those of the run before it, given
// the times of the die events. The engine stamps a start after the first lines, by seconds on a busy
// host, and an end before the last; only the die event is between.
func (s State) LogStart(deaths []time.Time) time.Time {
	// Otherwise the end is this run's own, which for a brief one is stamped before its start.
	finishKnown := (s.Status == "running" || s.Status == "paused") && s.FinishedAt.Before(s.StartedAt)
	for _, death := range slices.Backward(deaths) {
		if death.Before(s.StartedAt) && (!finishKnown || death.After(s.FinishedAt)) {
			return death
		}
	}
	margin := 15 * time.Second
	if finishKnown {
		margin = s.StartedAt.Sub(s.FinishedAt) / 2
	}
	return s.StartedAt.Add(-min(margin, time.Minute))
}

// Health is the outcome of a container's health check.
type Health struct {
	Status        string
	FailingStreak int
	// Checks are the last few, oldest first.
	Checks []Check
}

// Check is one run of a health check.
type Check struct {
	End      time.Time
	ExitCode int
	Output   string
}

// Limits are zero where there is none.
type Limits struct {
	Memory, PIDs int64
	CPUs         float64
	CPUSet       string
}

// AnyPort is the public port of a stopped container that leaves the choice to the engine.
const AnyPort = -1

// Port is a container's port. Public is zero unless it is published.
type Port struct {
	Address         string
	Public, Private int
	Protocol        string
}

// Mount is a volume, bind or tmpfs. Name is set for a volume.
type Mount struct {
	Type, Name, Source, Destination string
	ReadOnly                        bool
}

// Network is a container's place in one network.
type Network struct {
	Name, Address string
	Aliases       []string
}

// Isolation is what a container may do beyond the default.
type Isolation struct {
	Privileged   bool
	ReadOnlyRoot bool
	// Namespaces maps network, pid, ipc, uts and user to "host" or "container:ID", where shared.
	Namespaces   map[string]string
	Capabilities []string
	Devices      []string
}
