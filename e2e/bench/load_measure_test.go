package bench

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sync/errgroup"
	"gotest.tools/v3/assert"

	"mcpops/e2e/harness"
)

var load = flag.Bool("load", false, "run the load cases too, which fail on an error or on growth")

func underLoad(t *testing.T) {
	t.Helper()
	if !*load {
		t.Skip("run by make load")
	}
}

func note(name, text string) { fmt.Fprintf(os.Stdout, "%-36s %s\n", name, text) }

// together does so many jobs, some at once.
func together(atOnce, jobs int, job func(i int)) {
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i := range jobs {
		group.Go(func() error {
			job(i)
			return nil
		})
	}
	_ = group.Wait()
}

// scales compares the costs of a job and of one ten times its size. Twice the
// proportion is allowed for the clock's ticks and the collector.
func scales(t *testing.T, name string, small, large time.Duration) {
	t.Helper()
	note(name, fmt.Sprintf("%s and %s of CPU: %.1fx", format(small), format(large), float64(large)/float64(small)))
	assert.Check(t, large <= 20*max(small, tick), "%s: the cost grows faster than the job", name)
}

// server is a `serve` with no docker CLI before it, so that its process is the one to measure.
type server struct {
	*harness.Session
	// last is the result of the last call that was costed.
	last string
}

func start(u *harness.User, flags ...string) *server {
	return &server{Session: u.Connect(harness.Client{}, u.Plugin, append([]string{"serve"}, flags...)...)}
}

// check makes a call, in any goroutine, that must succeed with some text.
func (s *server) check(t *testing.T, tool string, args harness.Args, want string) string {
	t.Helper()
	result := s.Call(tool, args)
	assert.Check(t, !result.IsError && strings.Contains(result.Text, want), "%s: %s", tool, result.Text)
	return result.Text
}

func (s *server) shell(t *testing.T, container string) string {
	t.Helper()
	return harness.JSON[struct{ SessionID string }](t, s.check(t, "create_terminal_session", harness.Args{"containerId": container}, "")).SessionID
}

// cost returns the CPU time of one call, which unlike the clock's does not count waiting for a busy machine.
func (s *server) cost(t *testing.T, times int, tool string, args harness.Args) time.Duration {
	t.Helper()
	before := s.cpu(t)
	for range times {
		// On a busy machine a gigabyte outlasts the harness's patience.
		result, err := s.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: args})
		assert.NilError(t, err)
		s.last = result.Content[0].(*mcp.TextContent).Text
		assert.Assert(t, !result.IsError, s.last)
	}
	return (s.cpu(t) - before) / time.Duration(times)
}

// tick is the unit of the times in /proc.
const tick = 10 * time.Millisecond

func (s *server) cpu(t *testing.T) time.Duration {
	t.Helper()
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", s.Process.Pid))
	assert.NilError(t, err)
	const userField = 13
	var user, system int
	_, err = fmt.Sscan(strings.Join(strings.Fields(string(stat))[userField:], " "), &user, &system)
	assert.NilError(t, err)
	return time.Duration(user+system) * tick
}

func (s *server) peak(t *testing.T) size {
	t.Helper()
	return memory(t, s.Process.Pid, peakResident)
}

func (s *server) bounded(t *testing.T, name string) {
	t.Helper()
	note(name, format(s.peak(t)))
	assert.Check(t, s.peak(t) < 64*mb, "over 64 MB")
}

type footprint struct {
	memory         size
	threads, files int
}

func (f footprint) String() string {
	return fmt.Sprintf("%s, %d threads, %d open files", format(f.memory), f.threads, f.files)
}

func (s *server) footprint(t *testing.T) footprint {
	t.Helper()
	count := func(folder string) int {
		entries, err := os.ReadDir("/proc/" + strconv.Itoa(s.Process.Pid) + "/" + folder)
		assert.NilError(t, err)
		return len(entries)
	}
	return footprint{memory(t, s.Process.Pid, resident), count("task"), count("fd")}
}

// goroutines ends the server, and counts the stacks that Go prints as it goes.
func (s *server) goroutines(t *testing.T) int {
	t.Helper()
	assert.NilError(t, s.Process.Signal(syscall.SIGABRT))
	_ = s.Wait()
	stacks := len(regexp.MustCompile(`(?m)^goroutine [1-9]`).FindAllString(s.Stderr(), -1))
	assert.Assert(t, stacks > 0, s.Stderr())
	return stacks
}
