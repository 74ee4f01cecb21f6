package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/mount"
	"github.com/docker/docker/api/types/network"
	"gotest.tools/v3/assert"

	h "mcpops/e2e/harness"
)

const memoryHog = `awk 'BEGIN { s = "x"; while (1) s = s s }'`

// The texts are in the style of each program's log.
func TestIncidentsInTheLog(t *testing.T) {
	t.Parallel()
	frames := strings.Repeat("\n\tat org.example.Pool.open(Pool.java:41)", 60)
	tryIncidents(t, true, []incident{
		{
			name: "java", says: []string{"exit code 1", "Application run failed", "Caused by: java.net.UnknownHostException: db"},
			spec: dyingWords("12:00:01 ERROR 1 --- [main] Boot : Application run failed\norg.example.BeanCreationException: no dataSource" + frames +
				"\nCaused by: org.example.PoolException: no connection" + frames + "\nCaused by: java.net.UnknownHostException: db" + frames),
		},
		{name: "java heap", spec: dyingWords(`Exception in thread "main" java.lang.OutOfMemoryError: Java heap space` + frames), says: []string{"ran out of memory", "Java heap space"}},
		{
			name: "node", says: []string{"ECONNREFUSED 10.0.0.5:6379", "net.js:1"},
			spec: dyingWords("node:events:497\n      throw er; // Unhandled 'error' event\n      ^\n\nError: connect ECONNREFUSED 10.0.0.5:6379\n    at connect (net.js:1:2) {\n  errno: -111\n}\n\nNode.js v20.11.0"),
		},
		{name: "pino", spec: h.Spec{Script: printing(`{"level":50,"msg":"ledger is gone"}`) + chatter(300) + "exit 1", Exits: true}, says: []string{"ledger is gone"}},
		{
			name: "python", says: []string{"KeyError: 'DATABASE_URL'", "main.py"},
			spec: dyingWords("Traceback (most recent call last):\n  File \"/app/main.py\", line 3, in <module>\n    url = os.environ['DATABASE_URL']\nKeyError: 'DATABASE_URL'"),
		},
		{name: "go", spec: dyingWords("panic: nil map\n\ngoroutine 1 [running]:\nmain.main()\n\t/src/main.go:9 +0x1d"), says: []string{"panic: nil map", "main.go:9"}},
		{name: "nginx", spec: dyingWords(`2027/01/02 12:00:00 [emerg] 1#1: host not found in upstream "api" in default.conf:9`), says: []string{`upstream "api"`}},
		{
			name: "postgres", says: []string{"could not locate a valid checkpoint"},
			spec: dyingWords("12:00:00 UTC [1] LOG:  starting\n12:00:00 UTC [9] PANIC:  could not locate a valid checkpoint record\n12:00:00 UTC [1] LOG:  database system is shut down"),
		},
		{
			name: "mysql", says: []string{"unknown variable"},
			spec: dyingWords("0 [ERROR] [MY-000067] unknown variable 'query_cache_size=0'\n0 [ERROR] [MY-013236] The data directory is unusable\n0 [ERROR] [MY-1] Plugin init stopped\n" +
				"0 [ERROR] [MY-2] Storage engine stopped\n0 [ERROR] [MY-3] Server init stopped\n0 [ERROR] [MY-010119] Aborting\n0 [System] [MY-010910] Shutdown complete"),
		},
		{
			name: "redis, with no word of error", says: []string{"Bad file format"},
			spec: dyingWords("1:M 02 Jan 2027 12:00:00.1 # Failed to set a locale\n1:M 02 Jan 2027 12:00:00.2 * Server initialized\n1:M 02 Jan 2027 12:00:00.3 # Bad file format reading the append only file"),
		},
		{name: "buried", spec: h.Spec{Script: "echo 'ERROR licence expired'\n" + chatter(8000) + "exit 3", Exits: true}, says: []string{"exit code 3", "licence expired"}},
		{name: "terminal", spec: h.Spec{Script: `printf '\033[31mERROR\033[0m bad config\n'; exit 1`, TTY: true, Exits: true}, says: []string{"ERROR bad config"}, lacks: []string{"\x1b", "\r"}},
		{name: "silent", spec: h.Spec{Script: "exit 1", Exits: true}, says: []string{"exit code 1", "logged nothing"}},
		{
			name: "no log kept", says: []string{"exit code 1", "NOT CHECKED its log"}, lacks: []string{"logged nothing"},
			spec: h.Spec{Script: "echo boom; exit 1", Exits: true, Edit: func(_ *container.Config, host *container.HostConfig) { host.LogConfig.Type = "none" }},
		},
		{name: "command not found", spec: h.Spec{Script: "gunicorn app", Exits: true}, says: []string{"exit code 127", "gunicorn: not found"}},
		{name: "segfault", spec: h.Spec{Script: `sh -c 'kill -SEGV $$'; exit $?`, Exits: true}, says: []string{"SIGSEGV"}},
		{name: "killed from outside Docker", spec: h.Spec{Script: `sh -c 'kill -KILL $$'; exit $?`, Exits: true}, says: []string{"SIGKILL", "no request to stop it"}},
		{
			name: "up, and failing", then: untilLogged("try 7"), says: []string{"keeps logging errors", "502"},
			spec: h.Spec{Script: `for i in $(seq 900); do echo "\"GET /cart HTTP/1.1\" 502 0 try $i"; sleep 0.2; done &`},
		},
	})
}

func TestIncidentsOfLoopsAndHealth(t *testing.T) {
	t.Parallel()
	tryIncidents(t, true, []incident{
		{
			name: "loop under noise", then: untilLooping, says: []string{"crash loop: restarted", "every", "exit code 1", "config.yml"},
			spec: h.Spec{Script: "echo 'FATAL cannot read config.yml'\n" + chatter(2000) + "exit 1", Edit: restarting("always", 0)},
		},
		{name: "loop of successes", spec: h.Spec{Script: "echo daemonised; exit 0", Edit: restarting("always", 0)}, then: untilLooping, says: []string{"crash loop", "foreground"}},
		{name: "given up", spec: h.Spec{Script: "echo 'ERROR no broker'; exit 1", Exits: true, Edit: restarting("on-failure", 2)}, says: []string{"given up after 2", "no broker"}},
		{
			name: "unhealthy, with a secret", then: untilHealth("unhealthy"), says: []string{"unhealthy", "login ***REDACTED*** refused"}, lacks: []string{"plum-tractor"},
			spec: h.Spec{Env: []string{"DB_PASSWORD=plum-tractor-violet"}, Edit: checkedBy("echo login plum-tractor-violet refused; exit 1")},
		},
		{name: "check's program is missing", spec: h.Spec{Edit: checkedBy("curl -f localhost")}, then: untilHealth("unhealthy"), says: []string{"curl: not found"}},
		{
			name: "check hangs", then: untilHealth("unhealthy"), says: []string{"exceeded timeout"},
			spec: h.Spec{Edit: checkedBy("sleep 5", func(c *container.HealthConfig) { c.Timeout = 200 * time.Millisecond })},
		},
	})
}

func TestIncidentsOfLimits(t *testing.T) {
	t.Parallel()
	pids := func(_ *container.Config, host *container.HostConfig) { host.PidsLimit = new(int64(20)) }
	// The pause lets the engine begin to watch for the kill.
	const hog = "sleep 1; " + memoryHog
	tryIncidents(t, true, []incident{
		{name: "memory", spec: h.Spec{Script: hog + "; code=$?; sleep 1; exit $code", Exits: true, Edit: memoryOf(16, "no")}, says: []string{"FAIL killed for memory", "16MiB"}},
		{
			name: "memory in a loop", spec: h.Spec{Script: "sleep 0.3; " + memoryHog + "; code=$?; sleep 0.3; exit $code", Edit: memoryOf(16, "always")}, then: untilLooping,
			says: []string{"FAIL killed for memory", "16MiB", "crash loop"},
		},
		{name: "memory of a child", spec: h.Spec{Script: hog + "; sleep 1; echo ready", Edit: memoryOf(16, "no")}, then: untilLogged("ready"), says: []string{"WARN a process in it was killed for memory", "16MiB"}},
		{
			name: "near its memory", then: untilLogged("ready"), says: []string{"near its memory limit", "64MiB"},
			spec: h.Spec{Script: "dd if=/dev/zero of=/dev/shm/held bs=1M count=59 2>/dev/null; echo ready", Edit: memoryOf(64, "no")},
		},
		{name: "near its pids", spec: h.Spec{Script: "for i in $(seq 17); do sleep 999 & done; echo ready", Edit: pids}, then: untilLogged("ready"), says: []string{"process (pids) limit", "of 20"}},
		{name: "out of pids", spec: h.Spec{Script: "while :; do sleep 999 & done", Exits: true, Edit: pids}, says: []string{"pids limit is 20", "fork"}},
		{
			name: "full tmpfs", then: untilLogged("ready"), says: []string{"full disk", "No space left"},
			spec: h.Spec{Script: "dd if=/dev/zero of=/data/big bs=1M count=2; echo ready", Edit: func(_ *container.Config, host *container.HostConfig) {
				host.Tmpfs = map[string]string{"/data": "size=1m"}
			}},
		},
	})
}

func TestIncidentsAtStart(t *testing.T) {
	t.Parallel()
	unstarted := func(edit specEdit, cmd ...string) h.Spec { return h.Spec{Created: true, Cmd: cmd, Edit: edit} }
	foreign := sparcImage(t)
	tryIncidents(t, true, []incident{
		{name: "no program", spec: unstarted(nil, "/volume/server"), then: failsToStart, says: []string{"program is missing", "/volume/server"}},
		{name: "not executable", spec: unstarted(nil, "/etc/passwd"), then: failsToStart, says: []string{"not executable"}},
		{name: "no user", spec: unstarted(func(c *container.Config, _ *container.HostConfig) { c.User = "ghost" }), then: failsToStart, says: []string{"user is not in the image", "ghost"}},
		{name: "CRLF interpreter", spec: unstarted(nil, "/app"), then: withFile([]byte("#!/bin/sh\r\necho hi\r\n")), says: []string{"interpreter", "CRLF"}},
		{name: "foreign program", spec: unstarted(nil, "/app"), then: withFile(sparcProgram()), says: []string{"another architecture", "exec format error"}},
		{
			name: "foreign image", says: []string{"wrong architecture", "sparc64"},
			spec: h.Spec{Cmd: []string{"/app"}, Exits: true, Edit: func(c *container.Config, _ *container.HostConfig) { c.Image = foreign }},
		},
		{
			name: "no mount source", then: failsToStart, says: []string{"a mount failed", "/no/such/share"},
			spec: unstarted(func(_ *container.Config, host *container.HostConfig) {
				driver := &mount.Driver{Name: "local", Options: map[string]string{"type": "none", "o": "bind", "device": "/no/such/share"}}
				host.Mounts = []mount.Mount{{Type: mount.TypeVolume, Target: "/data", VolumeOptions: &mount.VolumeOptions{DriverConfig: driver, NoCopy: true}}}
			}),
		},
		{
			name: "no network", spec: h.Spec{Script: "exit", Exits: true}, says: []string{"network is missing"},
			then: func(t *testing.T, c *h.Instance) {
				t.Helper()
				engine, name := h.Engine(t), h.Name(t, "net")
				_, err := engine.NetworkCreate(t.Context(), name, network.CreateOptions{Internal: true})
				assert.NilError(t, err)
				assert.Check(t, engine.NetworkDisconnect(t.Context(), "none", c.ID, false))
				assert.Check(t, engine.NetworkConnect(t.Context(), name, c.ID, nil))
				assert.NilError(t, engine.NetworkRemove(t.Context(), name))
				failsToStart(t, c)
			},
		},
	})
}

func TestIncidentsOfPHP(t *testing.T) {
	t.Parallel()
	// A FastCGI request for a script: begin, its parameters, their end, and an empty body.
	const request = `$p = ""; foreach (["SCRIPT_FILENAME" => $argv[1], "REQUEST_METHOD" => "GET"] as $k => $v) $p .= chr(strlen($k)) . chr(strlen($v)) . $k . $v;
		$r = fn($type, $body) => pack("CCnnxx", 1, $type, 1, strlen($body)) . $body;
		while (!$s = @fsockopen("127.0.0.1", 9000)) usleep(50000);
		fwrite($s, $r(1, pack("nx6", 1)) . $r(4, $p) . $r(4, "") . $r(5, "")); stream_get_contents($s);`
	serving := func(code string, clients int) h.Spec {
		return h.Spec{Image: h.PHPFPM, Env: []string{"CLIENT=" + request, "CODE=<?php " + code}, Script: `echo "$CODE" >/tmp/index.php; printf "[www]\ncatch_workers_output=yes\n" >/usr/local/etc/php-fpm.d/zz-log.conf; php-fpm -d log_errors=1 -d error_log= &` + "\n" +
			strings.Repeat(`php -r "$CLIENT" /tmp/index.php &`+"\n", clients)}
	}
	tryIncidents(t, true, []incident{
		{name: "fatal", spec: serving("checkout();", 1), then: untilLogged("checkout()"), says: []string{"PHP fatal errors", "undefined function checkout()"}},
		{name: "pool", spec: serving("sleep(600);", 7), then: untilLogged("reached pm.max_children"), says: []string{"ran out of workers", "max_children setting (5)"}},
	})
	tryIncidents(t, false, []incident{{name: "a warning", spec: serving("echo $nothing;", 1), then: untilLogged("Undefined variable")}})
}

func TestIncidentLookAlikes(t *testing.T) {
	t.Parallel()
	up := func(text string) h.Spec { return h.Spec{Script: printing(text) + "echo ready"} }
	trapping := func(trap string) []string { return []string{"sh", "-c", trap + "; echo ready; sleep 999 & wait"} }
	ready, onPurpose, quiet := untilLogged("ready"), []string{"stopped on purpose"}, []string{"note"}
	tryIncidents(t, false, []incident{
		{name: "stopped by TERM", spec: h.Spec{Cmd: trapping("trap 'exit 143' TERM")}, then: stoppedWithin(60), says: onPurpose},
		{name: "killed after the timeout", spec: h.Spec{Cmd: trapping(":")}, then: stoppedWithin(0), says: onPurpose},
		{name: "stopped, with an error", spec: h.Spec{Cmd: trapping("trap 'echo ERROR interrupted; exit 1' TERM")}, then: stoppedWithin(60), says: onPurpose},
		{
			name: "stopped by its own signal", then: stoppedWithin(60), says: onPurpose,
			spec: h.Spec{Cmd: trapping("trap 'exit 2' WINCH"), Edit: func(c *container.Config, _ *container.HostConfig) { c.StopSignal = "SIGWINCH" }},
		},
		{name: "job", spec: h.Spec{Script: "echo 'ERROR retrying'; echo done", Exits: true}, says: []string{"finished"}},
		{name: "never started", spec: h.Spec{Created: true}, says: []string{"never started"}},
		{name: "access log", spec: up(strings.Repeat(`10.0.0.1 "GET /fatal/error?q=no+space+left HTTP/1.1" 404 9 "-" "ERROR bot"`+"\n", 20)), then: ready, lacks: quiet},
		{name: "talk of errors", spec: up("sync done: 0 errors, 0 failed\n" + `{"level":"info","error":null}` + "\nerror_log = /dev/stderr\nINFO watching for OutOfMemoryError"), then: ready, lacks: quiet},
		{name: "warnings", spec: up("1:M # WARNING overcommit_memory is 0! A save may fail\n[Warning] [MY-010068] CA certificate is self signed"), then: ready, lacks: quiet},
		{name: "errors while starting", spec: up(strings.Repeat("FATAL:  the database system is starting up\n", 9)), then: ready},
		{name: "terminal", spec: h.Spec{Script: `printf '\033[32mok\033[0m 10%%\r100%%\nready\n'`, TTY: true}, then: ready, lacks: quiet},
		{name: "long log", spec: h.Spec{Script: chatter(21000) + "echo ready"}, then: ready, says: []string{"NOT CHECKED its log before"}},
		{name: "page cache", spec: h.Spec{Script: "for i in $(seq 10); do dd if=/dev/zero of=/f$i bs=1M count=4 conv=fsync 2>/dev/null; cat /f$i /f$i >/dev/null; done; echo ready", Edit: memoryOf(32, "no")}, then: ready},
		{name: "health recovered", spec: h.Spec{Edit: checkedBy("test -e /ok || { touch /ok; exit 1; }")}, then: untilHealth("healthy"), lacks: quiet},
		{
			name: "still starting", then: untilHealth("starting"), says: []string{"still starting"},
			spec: h.Spec{Edit: checkedBy("exit 1", func(c *container.HealthConfig) { c.StartPeriod = time.Hour })},
		},
		{
			name: "recovered", says: []string{"restarted 2 times"},
			spec: h.Spec{Script: "echo >>/runs; [ $(wc -l </runs) = 3 ] || { echo 'ERROR no database'; exit 1; }", Edit: restarting("always", 0)},
			then: func(t *testing.T, c *h.Instance) {
				t.Helper()
				// It must outlast its failed runs, which are as slow as the machine is.
				h.Eventually(t, "a long run", func() bool {
					info := c.Inspect()
					created, _ := time.Parse(time.RFC3339Nano, info.Created)
					started, _ := time.Parse(time.RFC3339Nano, info.State.StartedAt)
					return info.RestartCount == 2 && !info.State.Restarting && time.Since(started) > max(4*time.Second, 2*started.Sub(created))
				})
			},
		},
	})
}
