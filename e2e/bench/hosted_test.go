package bench

import (
	"fmt"
	"io"
	"os"
	"slices"
	"testing"
	"time"

	"gotest.tools/v3/assert"

	"mcpops/e2e/harness"
)

func hangUp(wire *harness.Wire) {
	_ = wire.Stdin.Close()
	_, _ = io.Copy(io.Discard, wire.Stdout)
}

// userOfServers returns a user with that many servers, all listed and none running.
func userOfServers(t *testing.T, count int) *harness.User {
	u := harness.NewUser(t)
	image := u.UseNPM()
	for i := range count {
		name := fmt.Sprint("s", i)
		u.Run("server", "add", name, "--image", image, "--", harness.Memory)
		u.Run("server", "test", name)
	}
	return u
}

func TestHostedStartup(t *testing.T) {
	counts := []int{0, 5, 50}
	var (
		wire  *harness.Wire
		steps []func()
	)
	for i, count := range counts {
		u := userOfServers(t, count)
		steps = append(steps, func() {
			wire = serve(u)
			wire.Send(`"id":1,"method":"tools/list"`)
			harness.Has(t, wire.Receive(), []string{"docker_inspect", "s4__read_graph", "mcp_search_tools"}[i])
		}, func() { hangUp(wire) })
	}
	times := medians(30, steps...)
	for i, count := range counts[1:] {
		figure[time.Duration]{
			name: fmt.Sprintf("start-up, %d known servers", count), measured: times[2*i+2],
			against: "with none", baseline: times[0], goal: "1.5x", limit: times[0] * 3 / 2,
		}.report()
	}
}

func TestHostedCalls(t *testing.T) {
	const servers = 5
	u := userOfServers(t, servers)
	readGraph := func(wire *harness.Wire, prefix string) *call {
		return newCall(t, wire, prefix+"read_graph", harness.Args{})
	}
	ours := readGraph(serve(u), "s0__")
	ours.run()
	installed, err := harness.Engine(t).ContainerInspect(t.Context(), u.Hosted()[0].ID)
	assert.NilError(t, err)
	run := []string{"run", "-i", "--rm", "--label", harness.Label}
	bareRun := slices.Concat(run, []string{"--entrypoint", installed.Path, installed.Image}, installed.Args)
	npxRun := slices.Concat(run, []string{"-e", "npm_config_registry=" + harness.NPM(t).URL, harness.Node.Ref(t), "npx", "-y", harness.Memory})

	var bare *call
	first := func(args []string) func() {
		return func() {
			bare = readGraph(u.Wire("docker", args...), "")
			bare.run()
		}
	}
	endBare := func() { hangUp(bare.wire) }
	restart := func() {
		hangUp(ours.wire)
		ours = readGraph(serve(u), "s0__")
	}
	npx := medians(3, first(npxRun), endBare)[0]
	times := medians(9, restart, func() { ours.run() }, first(bareRun), endBare)
	figure[time.Duration]{
		name: "hosted, first call", measured: times[1], against: "docker run -i", baseline: times[2], goal: "1.2x", limit: times[2] * 6 / 5,
	}.report()
	figure[time.Duration]{name: "hosted, first call", measured: times[1], against: "npx", baseline: npx, goal: "5x faster", limit: npx / 5}.report()

	first(bareRun)()
	times = medians(1000, ours.run, bare.run)
	endBare()
	figure[time.Duration]{
		name: "hosted, later calls", measured: times[0], against: "docker run -i", baseline: times[1], goal: "+0.3 ms", limit: times[1] + 300*time.Microsecond,
	}.report()

	restart()
	pid := plugin(t, ours.wire)
	before := memory(t, pid, resident)
	for i := range servers {
		readGraph(ours.wire, fmt.Sprintf("s%d__", i)).run()
	}
	figure[size]{name: "memory per live server", measured: (memory(t, pid, resident) - before) / servers, limit: 2 * mb}.report()

	process, err := os.FindProcess(pid)
	assert.NilError(t, err)
	assert.NilError(t, process.Kill())
	killed := time.Now()
	harness.Eventually(t, "the containers to go", func() bool { return len(u.Hosted()) == 0 })
	figure[time.Duration]{name: "kill -9 until no container is left", measured: time.Since(killed), limit: 5 * time.Second}.report()
}
