package bench

import (
	"testing"
	"time"

	"gotest.tools/v3/assert"

	"mcpops/e2e/harness"
)

// openSession returns the id of a new session.
func openSession(open *call) string {
	open.run()
	return harness.JSON[struct{ SessionID string }](open.t, open.text()).SessionID
}

func TestSessionLocal(t *testing.T) {
	c, u := harness.Container(t, harness.Spec{Image: harness.PHPFPM}), harness.NewUser(t)
	wire := serve(u)
	open := newCall(t, wire, "create_terminal_session", harness.Args{"containerId": c.Name})
	id := openSession(open)

	command := newCall(t, wire, "session_exec", harness.Args{"sessionId": id, "command": "true"})
	const burst = 20
	times := medians(20, func() {
		for range burst {
			command.run()
		}
	}, func() { u.Docker("exec", c.Name, "true") }, open.run)
	harness.Has(t, command.text(), `"exitCode":0`)
	figure[time.Duration]{
		name: "session_exec true", measured: times[0] / burst,
		against: "docker exec", baseline: times[1], goal: "50x", limit: times[1] / 50,
	}.report()
	figure[time.Duration]{
		name: "opening a session", measured: times[2], against: "docker exec", baseline: times[1], limit: 250 * time.Millisecond,
	}.report()
}

func TestSessionFlood(t *testing.T) {
	c, wire := harness.Container(t, harness.Spec{Image: harness.PHPFPM}), serve(harness.NewUser(t))
	id := openSession(newCall(t, wire, "create_terminal_session", harness.Args{"containerId": c.Name}))
	flood := newCall(t, wire, "session_exec", harness.Args{
		"sessionId": id, "timeoutMs": 100_000,
		"command": "yes 'level=info method=GET path=/api/orders/1 status=200 took=12ms' | head -c 209715200; echo end",
	})
	flood.run()
	harness.Has(t, flood.text(), `"exitCode":0`, "[truncated: 2096", `end\n`)
	figure[size]{
		name: "200 MB of output, peak memory", measured: memory(t, plugin(t, wire), peakResident),
		against: "of output", baseline: 200 * mb, limit: 64 * mb,
	}.report()
}

func TestSessionsOverSSH(t *testing.T) {
	const roundTrip, sessions = 50 * time.Millisecond, 30
	c, u := harness.Container(t, harness.Spec{Image: harness.PHPFPM}), harness.NewUser(t)
	link := u.SSHContext("far")
	u.Run("host", "set", "far", "--access", "shell")
	link.Delay(roundTrip)
	wire := serve(u)
	open := newCall(t, wire, "create_terminal_session", harness.Args{"host": "far", "containerId": c.Name})
	commands := make([]*call, sessions)
	for i := range commands {
		commands[i] = newCall(t, wire, "session_exec", harness.Args{"sessionId": openSession(open), "command": "true"})
	}
	list, next := newCall(t, wire, "docker_list_containers", harness.Args{"host": "far", "name": c.Name}), 0
	times := medians(sessions, func() {
		commands[next%sessions].run()
		harness.Has(t, commands[next%sessions].text(), `"exitCode":0`)
		next++
	}, list.run)
	assert.Assert(t, next > sessions)
	harness.Has(t, list.text(), c.Name)
	for i, name := range []string{"session_exec, 30 open, 50 ms link", "list beside them, 50 ms link"} {
		figure[time.Duration]{name: name, measured: times[i], goal: "one round trip", limit: 65 * time.Millisecond}.report()
	}
}
