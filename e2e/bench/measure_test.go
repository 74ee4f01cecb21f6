package bench

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"gotest.tools/v3/assert"

	"mcpops/e2e/harness"
)

// medians times the steps in turn, so that a change in the machine's load
// falls on all of them alike. A first round warms up and is not counted.
func medians(rounds int, steps ...func()) []time.Duration {
	samples := make([][]time.Duration, len(steps))
	for range rounds + 1 {
		for i, step := range steps {
			start := time.Now()
			step()
			samples[i] = append(samples[i], time.Since(start))
		}
	}
	result := make([]time.Duration, len(steps))
	for i, times := range samples {
		result[i] = median(times[1:])
	}
	return result
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

func serve(u *harness.User) *harness.Wire { return u.Wire("docker", "mcpops", "serve") }

// call is a tool call that can be repeated. Like a raw request, it reads the answer and does not decode it.
type call struct {
	t               *testing.T
	wire            *harness.Wire
	request, answer string
}

func newCall(t *testing.T, wire *harness.Wire, tool string, args harness.Args) *call {
	t.Helper()
	encoded, err := json.Marshal(args)
	assert.NilError(t, err)
	return &call{t: t, wire: wire, request: fmt.Sprintf(`"id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}`, tool, encoded)}
}

func (c *call) run() {
	c.wire.Send(c.request)
	if c.answer = c.wire.Receive(); !strings.Contains(c.answer, `"content"`) || strings.Contains(c.answer, `"isError":true`) {
		c.t.Fatal(c.answer)
	}
}

// text is the last result as a model would see it.
func (c *call) text() string {
	return harness.JSON[struct {
		Result struct{ Content []struct{ Text string } }
	}](c.t, c.answer).Result.Content[0].Text
}

// request is an Engine API request on a kept connection, whose body is read and dropped.
type request struct {
	t      *testing.T
	client *http.Client
	url    string
	size   size
}

func newRequest(t *testing.T, path string) *request {
	t.Helper()
	engine := harness.Engine(t)
	return &request{t: t, client: &http.Client{Transport: engine.Transport()}, url: "http://docker/v" + engine.ClientVersion() + path}
}

func (r *request) run() {
	response, err := r.client.Get(r.url)
	assert.NilError(r.t, err)
	defer response.Body.Close()
	assert.Equal(r.t, response.StatusCode, http.StatusOK)
	n, err := io.Copy(io.Discard, response.Body)
	assert.NilError(r.t, err)
	r.size = size(n)
}

// plugin returns the id of the process that docker started.
func plugin(t *testing.T, wire *harness.Wire) int {
	t.Helper()
	out, err := exec.Command(harness.Need(t, "pgrep"), "-P", strconv.Itoa(wire.Process.Pid)).Output()
	assert.NilError(t, err)
	pid, err := strconv.Atoi(strings.TrimSpace(string(out)))
	assert.NilError(t, err)
	return pid
}

// The fields of /proc/PID/status that hold resident memory.
const (
	resident     = "VmRSS:"
	peakResident = "VmHWM:"
)

func memory(t *testing.T, pid int, field string) size {
	t.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		harness.Skip(t, "memory is measured on Linux: %v", err)
	}
	kilobytes, err := strconv.Atoi(strings.Fields(harness.Line(t, string(status), field))[1])
	assert.NilError(t, err)
	return size(kilobytes) * kb
}
