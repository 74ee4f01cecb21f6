package e2e

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"gotest.tools/v3/assert"

	"mcpops/e2e/harness"
)

// phpApp is a PHP project with a secret in its .env.
func phpApp(t *testing.T) *harness.Instance {
	t.Helper()
	c := harness.Container(t, harness.Spec{Name: "php-fpm", Image: harness.PHPFPM, Script: `mkdir -p /var/www/html; cd /var/www/html
		a=plum-trac; printf 'DB_PASS%s="%s"\n' WORD ${a}tor-violet >.env; chown www-data .env; echo ready`})
	c.WaitLog("ready")
	return c
}

func TestSessionInAPHPApp(t *testing.T) {
	t.Parallel()
	c, u := phpApp(t), harness.NewUser(t)
	assistant := u.Serve()
	for key, value := range map[string]string{"shell": "/bin/fish", "workingDir": "/nowhere", "user": "ghost"} {
		harness.Has(t, assistant.Fails("create_terminal_session", harness.Args{"containerId": c.Name, key: value}), "has no", value)
	}
	harness.Has(t, assistant.Fails("create_terminal_session", harness.Args{"containerId": c.Name, "shell": "php"}), "POSIX shell")
	assert.Equal(t, assistant.OK("list_sessions", nil), "[]")

	term := openTerminal(t, assistant, harness.Args{"containerId": c.ID[:12], "env": []string{"API_TOKEN=fig-lantern-ochre"}})
	assert.Equal(t, term.Shell+" "+term.User+" "+term.WorkingDir, "/bin/bash www-data /var/www/html")
	assert.Equal(t, term.run(`test -w "$HOME" && id -un`, 0), "www-data\n")

	const masked = "***REDACTED***\n"
	assert.Equal(t, term.run(`cut -d'"' -f2 .env`, 0), masked)
	assert.Equal(t, term.run(`echo $API_TOKEN`, 0), masked)
	term.run(`export MY_SECRET='kiwi-anvil-umber'`, 0)
	assert.Equal(t, term.run(`echo $MY_SECRET; : kiwi-anvil-umber`, 0), masked)
	assert.Equal(t, term.run(`a=lime-kettle; echo "APP_KEY=$a-sienna" >>.env; echo $a-sienna`, 0), masked)

	// Half of a secret is held back until the rest shows what it is.
	term.start(`printf 'go\nplum-trac'; until [ -e /tmp/more ]; do sleep 0.05; done; echo tor-violet`)
	harness.Has(t, assistant.OK("list_sessions", nil), term.SessionID, `"running"`)
	assert.Equal(t, term.call("session_continue", harness.Args{"timeoutMs": 50}).Output, "")
	harness.Has(t, assistant.Fails("session_continue", harness.Args{"sessionId": term.SessionID, "input": "y"}), "tty")
	u.Docker("exec", c.Name, "touch", "/tmp/more")
	assert.Equal(t, term.call("session_continue", harness.Args{}).Output, masked)
	harness.Lacks(t, u.Run("audit", "--format", "json"), "kiwi-anvil", "fig-lantern")

	text := assistant.OK("session_exec", harness.Args{"sessionId": term.SessionID, "command": `seq -f '"%g"' 200000`})
	assert.Assert(t, len(text) <= 32<<10 && len(text) > 30<<10, len(text))
	assert.Equal(t, strings.Count(text, "[truncated:"), 1)
	harness.InOrder(t, harness.JSON[commandResult](t, text).Output, "\"1\"\n\"2\"\n", "bytes", "\"199999\"\n\"200000\"\n")

	harness.Has(t, term.call("session_exec", harness.Args{"command": "php -a", "tty": true}).Output, "php >")
	harness.Has(t, term.call("session_continue", harness.Args{"input": "echo 6 * 7;"}).Output, "42")
	assert.Assert(t, !term.call("session_continue", harness.Args{"interrupt": true}).Running)

	harness.Has(t, assistant.OK("close_session", harness.Args{"sessionId": term.SessionID}), `"ok":true`, term.SessionID)
	assert.Equal(t, assistant.OK("close_session", harness.Args{"sessionId": "none"}), `{"ok":true,"message":"Not found"}`)
	harness.Has(t, term.refusal(), "has ended", "closed")
	harness.Lacks(t, u.Docker("exec", c.Name, "ls", "/tmp"), "mcpops")
}

func TestSessionRecovers(t *testing.T) {
	t.Parallel()
	c, assistant := idleBox(t, harness.Busybox), shellUser(t).Serve()
	term := openTerminal(t, assistant, harness.Args{"containerId": c.Name})
	assert.Equal(t, term.Shell+" "+term.User+" "+term.WorkingDir, "/bin/sh root /")

	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _ = assistant.CallTool(ctx, &mcp.CallToolParams{Name: "session_exec", Arguments: harness.Args{"sessionId": term.SessionID, "command": "sleep 300"}})
	}()
	running := func() bool { return strings.Contains(assistant.OK("list_sessions", nil), "sleep 300") }
	harness.Eventually(t, "the command runs", running)
	cancel()
	harness.Eventually(t, "the command is interrupted", func() bool { return !running() })
	r := term.call("session_exec", harness.Args{"command": "cd /etc"})
	assert.Equal(t, *r.Previous.ExitCode, 130)

	// No line of a busy background job is lost to the reports between commands.
	lines := strings.Count(term.run(`i=0; while [ $((i += 1)) -le 3000 ]; do echo $i; done &`, 0), "\n")
	for range 20 {
		lines += strings.Count(term.run(":", 0), "\n")
	}
	assert.Equal(t, lines+strings.Count(term.run("wait", 0), "\n"), 3000)

	term.start("trap '' USR1 TERM; echo go; while :; do :; done")
	harness.Has(t, term.call("session_continue", harness.Args{"interrupt": true}).Note, "lost")
	assert.Equal(t, term.run("pwd", 0), "/etc\n")
}

func TestSessionSaysWhyItEnded(t *testing.T) {
	t.Parallel()
	c, u := idleBox(t, harness.Busybox), shellUser(t)
	assistant := u.Serve()
	term := openTerminal(t, assistant, harness.Args{"containerId": c.Name})
	term.start("echo go; sleep 300")
	u.Run("host", "set", harness.Local, "--protect", c.Name)
	waitUntilAlone(t, c)
	harness.Has(t, term.refusal(), "has ended", "policy", "protected")

	u.Run("host", "set", harness.Local, "--protect-rm", c.Name)
	term = openTerminal(t, assistant, harness.Args{"containerId": c.Name})
	u.Docker("kill", c.Name)
	harness.Has(t, term.refusal(), "has ended", c.Name+" stopped")
	harness.Has(t, assistant.Fails("create_terminal_session", harness.Args{"containerId": c.Name}), "exited")
}

func TestSessionOutlastsASilenceButNotItsConnection(t *testing.T) {
	t.Parallel()
	c, link := idleBox(t, harness.Busybox), harness.Socket(t)
	assistant := fullUserOf(t, link.URL).Serve()
	term := openTerminal(t, assistant, harness.Args{"containerId": c.Name})
	link.Silence()
	harness.Has(t, term.refusal(), "no answer", "may still be running")
	harness.Has(t, assistant.OK("list_sessions", nil), term.SessionID)

	link.Strand()
	harness.Eventually(t, "the host to come back", func() bool { return !assistant.Call("docker_inspect", harness.Args{"container": c.Name}).IsError })
	harness.Has(t, assistant.Fails("session_continue", harness.Args{"sessionId": term.SessionID}), "has ended", "was cut", "may not have finished")
	link.Cut()
	waitUntilAlone(t, c)
}

func TestATerminalThatStartsAfterItsSessionEndedRunsNothing(t *testing.T) {
	t.Parallel()
	c := idleBox(t, harness.Busybox)
	asked, closed := make(chan struct{}), make(chan struct{})
	assistant := fullUserOf(t, harness.Intercept(t, func(w http.ResponseWriter, r *http.Request, engine http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/exec") {
			body, _ := io.ReadAll(r.Body)
			if r.Body = io.NopCloser(bytes.NewReader(body)); bytes.Contains(body, []byte(`"Tty":true`)) {
				close(asked)
				<-closed
			}
		}
		engine.ServeHTTP(w, r)
	})).Serve()
	term := openTerminal(t, assistant, harness.Args{"containerId": c.Name})
	go func() {
		defer close(closed)
		<-asked
		assistant.Call("close_session", harness.Args{"sessionId": term.SessionID})
	}()
	harness.Has(t, assistant.Fails("session_exec", harness.Args{"sessionId": term.SessionID, "command": "sleep 300", "tty": true}), "has ended")
	waitUntilAlone(t, c)
}

func TestATerminalThatDoesNotOpenLosesNothing(t *testing.T) {
	t.Parallel()
	c, u := idleBox(t, harness.Busybox), shellUser(t)
	assistant := u.Serve()
	term := openTerminal(t, assistant, harness.Args{"containerId": c.Name})
	onTerminal := harness.Args{"sessionId": term.SessionID, "command": "true", "tty": true}
	running := func() bool { return strings.Contains(assistant.OK("list_sessions", nil), `"running"`) }

	term.start(`echo go; until [ -e /dev/shm/more ]; do sleep 0.05; done; export BIG=$(seq 30000); echo migrated; exit 7`)
	u.Docker("exec", c.Name, "touch", "/dev/shm/more")
	harness.Eventually(t, "the command ends", func() bool { return !running() })
	harness.Has(t, assistant.Fails("session_exec", onTerminal), "at most 120 KB of exported variables")
	previous := term.call("session_exec", harness.Args{"command": "unset BIG"}).Previous
	assert.Assert(t, previous != nil && *previous.ExitCode == 7 && previous.Output == "migrated\n", "%+v", previous)

	// The shell owes an answer to the cancelled call, which must not turn up in another's output.
	u.Docker("pause", c.Name)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _ = assistant.CallTool(ctx, &mcp.CallToolParams{Name: "session_exec", Arguments: onTerminal})
	}()
	harness.Eventually(t, "the command is taken", running)
	cancel()
	harness.Eventually(t, "the command is given up", func() bool { return !running() })
	echo := harness.Args{"sessionId": term.SessionID, "command": "echo exact"}
	harness.Has(t, assistant.Fails("session_exec", harness.Args{"sessionId": term.SessionID, "command": "true", "timeoutMs": 0}), "paused")
	u.Docker("unpause", c.Name)
	var result harness.Result
	harness.Eventually(t, "the shell is back", func() bool {
		result = assistant.Call("session_exec", echo)
		return !result.IsError
	})
	assert.Equal(t, harness.JSON[commandResult](t, result.Text).Output, "exact\n")
}

func TestSecretsLateInALongEnvFileAreMasked(t *testing.T) {
	t.Parallel()
	c := harness.Container(t, harness.Spec{Env: []string{"A=DB_PASSWORD"}, Script: `{ seq 3000; echo $A=plum-tractor-violet; } >/.env; echo ready`})
	c.WaitLog("ready")
	term := openTerminal(t, shellUser(t).Serve(), harness.Args{"containerId": c.Name})
	assert.Equal(t, term.run("tail -n 1 .env | cut -d= -f2", 0), "***REDACTED***\n")
}

func TestSessionLeavesNothing(t *testing.T) {
	t.Parallel()
	for _, host := range []string{harness.Local, "nas"} {
		t.Run(host, func(t *testing.T) {
			t.Parallel()
			c, u := idleBox(t, harness.Busybox), harness.NewUser(t)
			var link *harness.SSHHost
			if host != harness.Local {
				link = u.SSHContext(host)
			}
			u.Run("host", "set", host, "--access", "full")
			assistant := u.Connect(harness.Client{}, u.Plugin, "serve")
			busy := func() *terminal {
				term := openTerminal(t, assistant, harness.Args{"host": host, "containerId": c.Name})
				assert.Equal(t, term.Host, host)
				term.start(`env -i setsid sleep 300 & sh -c 'trap "" TERM; echo go; sleep 300'`)
				return term
			}
			if link != nil {
				term := busy()
				link.Cut()
				waitUntilAlone(t, c)
				harness.Eventually(t, "the session ends", func() bool { return assistant.OK("list_sessions", nil) == "[]" })
				harness.Has(t, term.refusal(), "has ended", "was cut")
			}
			busy()
			assert.NilError(t, assistant.Process.Signal(os.Kill))
			waitUntilAlone(t, c)
		})
	}
}
