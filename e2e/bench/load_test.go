package bench

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"gotest.tools/v3/assert"

	"mcpops/e2e/harness"
)

func TestLoadHosts(t *testing.T) {
	underLoad(t)
	web := harness.Container(t, harness.Spec{Name: "web"})
	u := harness.NewBareUser(t)
	var names []string
	for i := range 50 {
		var url string
		switch i % 10 {
		case 8:
			url = harness.Silent(t).URL
		case 9:
			url = "unix://" + harness.TempDir(t) + "/gone.sock"
		default:
			url = harness.NewLink(t, "unix", harness.Engine(t).Socket).URL
		}
		names = append(names, fmt.Sprintf("host%02d", i))
		u.Context(names[i], url)
	}
	all := harness.Args{"host": "*", "name": web.Name}
	many, few := start(u, "--hosts", strings.Join(names, ",")), start(u, "--hosts", strings.Join(names[:5], ","))
	for _, round := range []string{"first", "second"} {
		began := time.Now()
		text := many.OK("docker_list_containers", all)
		assert.Equal(t, strings.Count(text, web.Name), 40, text)
		assert.Equal(t, strings.Count(text, "no answer from"), 5, text)
		assert.Equal(t, strings.Count(text, "gone.sock"), 5, text)
		note("50 hosts, 10 dead: "+round+" list", format(time.Since(began)))
	}
	scales(t, "list, 5 and 50 hosts", few.cost(t, 100, "docker_list_containers", all), many.cost(t, 5, "docker_list_containers", all))
	const rest = 10 * time.Second
	before := many.cpu(t)
	time.Sleep(rest)
	note("50 hosts: idle", fmt.Sprintf("%.1f%% of a core", 100*float64(many.cpu(t)-before)/float64(rest)))
	note("50 hosts: peak memory", format(many.peak(t)))
}

func TestLoadContainers(t *testing.T) {
	underLoad(t)
	u := harness.NewUserOf(t, withLogs(t, 300))
	calls := []struct {
		name, tool string
		args       harness.Args
	}{
		{"list", "docker_list_containers", nil},
		{"project's logs", "docker_get_logs", harness.Args{"project": harness.Name(t, "shop")}},
		{"grep of all", "docker_get_logs", harness.Args{"grep": "orders"}},
		{"group of all", "docker_get_logs", harness.Args{"grep": "orders", "group": true}},
		{"diagnose", "docker_diagnose", nil},
		{"project's diagnose", "docker_diagnose", harness.Args{"project": harness.Name(t, "shop")}},
		{"projects", "docker_list_resources", harness.Args{"kind": "projects"}},
	}
	grow := func(from, to int) {
		together(4, to-from, func(i int) {
			harness.Container(t, harness.Spec{
				Name: fmt.Sprint("web-", from+i), Project: "shop", Created: from+i >= 5,
				Env: []string{fmt.Sprint("DB_PASSWORD=plum-tractor-", from+i), fmt.Sprintf("API_TOKEN=%x/violet", (from+i+1)*2654435761)},
			})
		})
	}
	grow(0, 100)
	small, s := make([]time.Duration, len(calls)), start(u, "--hosts", harness.Local)
	for i, c := range calls {
		small[i] = s.cost(t, 5, c.tool, c.args)
	}
	grow(100, 1000)
	for i, c := range calls {
		s := start(u, "--hosts", harness.Local)
		scales(t, c.name+", 100 and 1,000", small[i], s.cost(t, 2, c.tool, c.args))
		s.bounded(t, "  peak memory")
	}
	harness.Has(t, s.Fails("docker_inspect", harness.Args{"container": harness.Name(t, "wbe-999")}), harness.Name(t, "web-999"))
}

// withLogs returns the engine, with so many lines of 100 bytes as every container's log. The
// engine itself reads logs at about 10 MB a second, and would hide what the plugin costs.
func withLogs(t *testing.T, lines int) string {
	t.Helper()
	return harness.Intercept(t, func(w http.ResponseWriter, r *http.Request, engine http.Handler) {
		if !strings.HasSuffix(r.URL.Path, "/logs") {
			engine.ServeHTTP(w, r)
			return
		}
		first := 0
		if tail, err := strconv.Atoi(r.FormValue("tail")); err == nil {
			first = max(0, lines-tail)
		}
		const text = " level=info method=GET path=/api/orders/000000000 status=200 agent=curl/8.5.0 kind=aaaa via=edge-eu1\n"
		line := time.Now().UTC().Format("2006-01-02T15:04:05.000000000Z") + text
		frame := append(binary.BigEndian.AppendUint32([]byte{1, 0, 0, 0}, uint32(len(line))), line...)
		order, kind := frame[strings.Index(string(frame), " status")-9:], frame[strings.Index(string(frame), "aaaa"):]
		out := bufio.NewWriterSize(w, 64<<10)
		for i := first; i < lines && r.Context().Err() == nil; i++ {
			strconv.AppendInt(order[:0], int64(100_000_000+i), 10)
			// Words do not fold as numbers do, so there are more groups than can be kept.
			for n, rest := 0, i; n < 4; n, rest = n+1, rest/10 {
				kind[n] = "ghijklmnop"[rest%10]
			}
			_, _ = out.Write(frame)
		}
		_ = out.Flush()
	})
}

func TestLoadLog(t *testing.T) {
	underLoad(t)
	const lines = 1<<30/100 + 1
	web := harness.Container(t, harness.Spec{Script: "exit 1", Exits: true, Env: []string{"DB_PASSWORD=plum-tractor-violet"}})
	small, large := start(harness.NewUserOf(t, withLogs(t, lines/10))), start(harness.NewUserOf(t, withLogs(t, lines)))
	for name, args := range map[string]harness.Args{
		"grep":  {"container": web.Name, "grep": "orders/100000007"},
		"group": {"container": web.Name, "group": true},
	} {
		scales(t, name+", 0.1 and 1 GB", small.cost(t, 1, "docker_get_logs", args), large.cost(t, 1, "docker_get_logs", args))
		harness.Has(t, large.last, fmt.Sprint(lines, " lines"))
	}
	note("tail of 1 GB", format(large.cost(t, 10, "docker_get_logs", harness.Args{"container": web.Name, "tail": 2000}))+" of CPU")
	harness.Has(t, large.last, fmt.Sprint("/", 100_000_000+lines-1))
	note("diagnose with 1 GB", format(large.cost(t, 1, "docker_diagnose", harness.Args{"container": web.Name}))+" of CPU")
	large.bounded(t, "1 GB log: peak memory")
}

func TestLoadSSH(t *testing.T) {
	underLoad(t)
	web := harness.Container(t, harness.Spec{})
	u := harness.NewUser(t)
	far := u.SSHContext("far")
	s := start(u)
	for _, round := range []string{"cold", "again"} {
		began := time.Now()
		together(300, 300, func(int) { s.check(t, "docker_inspect", harness.Args{"host": "far", "container": web.Name}, web.Name) })
		note("300 calls at once over SSH, "+round, fmt.Sprintf("%s, %d connections so far", format(time.Since(began)), far.Accepted()))
	}
	s.bounded(t, "  peak memory")
}

func TestLoadServers(t *testing.T) {
	underLoad(t)
	const servers, calls = 5, 1000
	web := harness.Container(t, harness.Spec{})
	u := harness.NewUser(t)
	u.Run("host", "set", harness.Local, "--shell-in", web.Name)
	var group sync.WaitGroup
	began := time.Now()
	for n := range servers {
		s := start(u)
		group.Go(func() {
			shell := s.shell(t, web.Name)
			s.check(t, "session_exec", harness.Args{"sessionId": shell, "command": fmt.Sprint("mine=server", n)}, "")
			together(4, calls, func(int) { s.check(t, "docker_inspect", harness.Args{"container": web.Name}, web.Name) })
			s.check(t, "session_exec", harness.Args{"sessionId": shell, "command": "echo $mine"}, fmt.Sprint("server", n))
		})
	}
	group.Wait()
	audited := 0
	for line := range strings.Lines(u.Read(".docker/mcpops/audit.jsonl")) {
		if harness.JSON[struct{ Tool string }](t, line).Tool == "docker_inspect" {
			audited++
		}
	}
	assert.Equal(t, audited, servers*calls)
	note("5 servers, 1,000 calls each", format(time.Since(began))+", all audited")
}

func TestLoadCalls(t *testing.T) {
	underLoad(t)
	const rounds, calls = 10, 10_000
	web := harness.Container(t, harness.Spec{Script: "seq 50; echo ready", Env: []string{"DB_PASSWORD=plum-tractor-violet"}})
	web.WaitLog("ready")
	u := harness.NewUser(t)
	u.Run("host", "set", harness.Local, "--access", "full")
	s := start(u)
	one := harness.Args{"container": web.Name}
	var early footprint
	for round := 1; round <= rounds; round++ {
		shell := s.shell(t, web.Name)
		together(8, calls, func(i int) {
			switch {
			case i%1000 == 0:
				s.check(t, "docker_exec", harness.Args{"container": web.Name, "command": []string{"echo", "once"}}, "once")
			case i%1000 == 500:
				s.check(t, "session_exec", harness.Args{"sessionId": shell, "command": "echo again"}, "again")
			case i%100 == 1:
				s.check(t, "docker_diagnose", one, web.Name)
			case i%10 == 2:
				s.check(t, "docker_get_logs", harness.Args{"container": web.Name, "tail": 10}, "ready")
			case i%10 == 3:
				s.check(t, "docker_list_containers", harness.Args{"name": web.Name}, web.Name)
			case i%10 == 4:
				assert.Check(t, s.Call("docker_inspect", harness.Args{"host": fmt.Sprint("gone", round, i), "container": web.Name}).IsError)
			case i%10 < 2:
				s.check(t, "docker_inspect", one, web.Name)
			case i%10 < 8:
				s.check(t, "docker_list_hosts", nil, harness.Local)
			default:
				s.check(t, "list_sessions", nil, shell)
			}
		})
		s.OK("close_session", harness.Args{"sessionId": shell})
		now := s.footprint(t)
		if note(fmt.Sprintf("after %d,000 mixed calls", round*calls/1000), now.String()); round == 2 {
			early = now
		}
		assert.Assert(t, !t.Failed())
		assert.Assert(t, round <= 2 || now.memory <= early.memory+8*mb && now.files <= early.files+4 && now.threads <= early.threads+8)
	}
	left := s.goroutines(t)
	note("  goroutines at the end", strconv.Itoa(left))
	assert.Assert(t, left < 50)
}
