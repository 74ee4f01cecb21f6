package e2e

import (
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"gotest.tools/v3/assert"

	"mcpops/backend/control"
	"mcpops/backend/state"
	h "mcpops/e2e/harness"
)

func TestTypedSecretsAreNeverRecorded(t *testing.T) {
	t.Parallel()
	c := phpApp(t)
	for _, flag := range []string{"--no-redact=false", "--no-redact"} {
		u := h.NewUser(t)
		term := openTerminal(t, u.Serve(flag), h.Args{"containerId": c.Name})
		shown := []string{term.run(`: mysql -pOtter-pond-1; echo Otter-pond-1`, 0)}
		for prompt, secret := range map[string]string{`Password: `: "Otter-pond-2", ` Password:\n > `: "Otter-pond-3"} {
			term.call("session_exec", h.Args{"command": "printf '" + prompt + "'; read -r a; echo got $a", "tty": true})
			shown = append(shown, term.call("session_continue", h.Args{"input": secret}).Output)
		}
		for _, text := range shown {
			assert.Equal(t, strings.Contains(text, "Otter"), flag == "--no-redact", text)
		}
		transcript := u.Run("session", "logs", term.SessionID)
		h.Has(t, transcript, "got ***REDACTED***")
		h.Lacks(t, transcript+u.Run("audit", "--format", "json"), "Otter")
	}
}

func TestTheUserInterruptsACommand(t *testing.T) {
	t.Parallel()
	c, u := idleBox(t, h.Busybox), shellUser(t)
	term := openTerminal(t, u.Serve(), h.Args{"containerId": c.Name})
	session, err := control.Find(state.Dir(filepath.Dir(u.ConfigFile)), term.SessionID)
	assert.NilError(t, err)
	assert.NilError(t, session.Interrupt(t.Context()))

	term.start("kept=yes; echo go; sleep 300")
	assert.NilError(t, session.Interrupt(t.Context()))
	r := term.call("session_continue", h.Args{})
	assert.Assert(t, *r.ExitCode == 130 && r.Note == "Interrupted by the user.", "%+v", r)
	assert.Equal(t, term.run("echo $kept", 0), "yes\n")
}

func TestEachCommandIsPutToTheUser(t *testing.T) {
	t.Parallel()
	for _, protocol := range []string{h.Handshake, h.Stateless} {
		t.Run(protocol, func(t *testing.T) {
			t.Parallel()
			c, u := idleBox(t, h.Busybox), shellUser(t)
			u.Run("host", "set", h.Local, "--confirm")
			var question atomic.Value
			s := u.ServeTo(h.Client{Protocol: protocol, Elicit: func(p *mcp.ElicitParams) *mcp.ElicitResult {
				if question.Store(p.Message); strings.Contains(p.Message, "unwanted") {
					return &mcp.ElicitResult{Action: "decline"}
				}
				return &mcp.ElicitResult{Action: "accept"}
			}})
			asked := func(words ...string) {
				t.Helper()
				text, _ := question.Swap("").(string)
				h.Has(t, text, append(words, c.Name)...)
			}
			term := openTerminal(t, s, h.Args{"containerId": c.Name})
			asked("open a shell", "as root")
			assert.Equal(t, strings.Count(s.OK("list_sessions", nil), "sessionId"), 1)
			term.run("echo once >>/dev/shm/log", 0)
			asked("echo once")
			term.run("API_TOKEN=k3j9x2abQ true", 0)
			asked("API_TOKEN=***REDACTED***", "could be anything")
			s.Fails("session_exec", h.Args{"sessionId": term.SessionID, "command": "echo unwanted >>/dev/shm/log"})
			s.Fails("docker_exec", h.Args{"container": c.Name, "command": []string{"tee", "-a", "/dev/shm/log"}, "stdin": "unwanted"})

			term.call("session_exec", h.Args{"command": `printf '> '; read -r a; echo "$a" >>/dev/shm/log`, "tty": true})
			s.Fails("session_continue", h.Args{"sessionId": term.SessionID, "input": "unwanted"})
			term.call("session_continue", h.Args{"input": "typed"})
			asked("typed")
			assert.Equal(t, runProgram(t, s, c, h.Args{}, "cat", "/dev/shm/log").Output, "once\ntyped\n")
			asked("cat /dev/shm/log")
		})
	}
}

func TestEveryToolKnowsTheSameEnvFiles(t *testing.T) {
	t.Parallel()
	c := h.Container(t, h.Spec{Name: "php-fpm", Image: h.PHPFPM, Script: `mkdir -p /var/www/html; cd /var/www/html; a=plum-trac
		printf 'DB_PASS%s=%s\n' WORD ${a}tor-1 >../linked; ln -s ../linked .env
		printf 'APP_SEC%s=%s\n' RET ${a}tor-2 >.env.local; echo ${a}tor-1 ${a}tor-2 >log; echo ready`})
	c.WaitLog("ready")
	s := h.NewUser(t).Serve()
	const masked = "***REDACTED*** ***REDACTED***"
	h.Has(t, s.OK("docker_read_file", h.Args{"container": c.Name, "path": "/var/www/html/log"}), masked)
	h.Has(t, runProgram(t, s, c, h.Args{}, "cat", "log").Output, masked)
	h.Has(t, openTerminal(t, s, h.Args{"containerId": c.Name}).run("cat log", 0), masked)
}
