package bench

import (
	"io"
	"testing"
	"time"

	"mcpops/e2e/harness"
)

func TestStartup(t *testing.T) {
	u := harness.NewUser(t)
	var (
		wire  *harness.Wire
		tools string
	)
	spawn := func() {
		wire = serve(u)
		wire.Send(`"id":1,"method":"tools/list"`)
		tools = wire.Receive()
	}
	quit := func() {
		_ = wire.Stdin.Close()
		_, _ = io.Copy(io.Discard, wire.Stdout)
	}
	times := medians(40, spawn, quit, func() { u.Docker("ps") })
	harness.Has(t, tools, "docker_inspect")
	figure[time.Duration]{
		name: "spawn to tools/list", measured: times[0],
		against: "docker ps", baseline: times[2], goal: "1.5x", limit: times[2] * 3 / 2,
	}.report()
	figure[size]{name: "tools/list, default policy", measured: size(len(tools)), limit: 14 * kb}.report()

	spawn()
	time.Sleep(time.Second)
	figure[size]{
		name: "memory when idle", measured: memory(t, plugin(t, wire), resident),
		against: "docker CLI that waits", baseline: memory(t, wire.Process.Pid, resident), limit: 30 * mb,
	}.report()
}
