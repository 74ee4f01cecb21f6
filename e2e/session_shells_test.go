package e2e

import (
	"strings"
	"testing"

	"gotest.tools/v3/assert"
	"gotest.tools/v3/assert/cmp"

	"mcpops/e2e/harness"
)

func TestSessionInEachShell(t *testing.T) {
	t.Parallel()
	for name, image := range map[string]*harness.Image{"bash": harness.PHPFPM, "dash": harness.PHPFPM, "ash": harness.Busybox} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := idleBox(t, image)
			u := shellUser(t)
			assistant := u.Serve()
			term := openTerminal(t, assistant, harness.Args{"containerId": c.Name, "shell": name, "user": "www-data"})
			term.run(`cd /etc; kept=yes; export SHOWN=1; greet() { echo "hi $1"; }; touch "$HOME/file"`, 0)
			intact := func() {
				t.Helper()
				assert.Equal(t, term.run(`greet "$kept $PWD"`, 0), "hi yes /etc\n")
			}
			assert.Assert(t, cmp.Regexp(`^mcpops-session: (eval: )?(line )?[01]: (eval: )?nope: `, term.run("nope", 127)))
			assert.Equal(t, term.run("echo $?", 0), "127\n")
			tryOldMarkers(t, term)
			tryCommands(t, term, intact)
			tryInterrupts(t, term, intact)

			r := term.call("session_exec", harness.Args{"command": `test -t 0 && printf 'name? ' && read -r a && echo "$a $SHOWN $PWD"; exit 4`, "tty": true})
			assert.Assert(t, r.Running && r.Output == "name? ", "%+v", r)
			r = term.call("session_continue", harness.Args{"input": "Ada"})
			assert.Equal(t, r.Output, "Ada\nAda 1 /etc\n")
			assert.Equal(t, *r.ExitCode, 4)
			intact()

			r = term.call("session_exec", harness.Args{"command": "exec sh -c 'echo bye; exit 5'"})
			assert.Assert(t, *r.ExitCode == 5 && r.Output == "bye\n", "%+v", r)
			harness.Has(t, r.Note, "lost")
			assert.Equal(t, term.run(`echo "$kept$PWD"; sleep 300 & env -i setsid sleep 300 &`, 0), "/etc\n")

			term.start("echo go; sleep 300")
			harness.Lacks(t, assistant.OK("close_session", harness.Args{"sessionId": term.SessionID}), "message")
			waitUntilAlone(t, c)
			harness.Lacks(t, u.Docker("exec", c.Name, "ls", "/dev/shm"), "mcpops-")
		})
	}
}

func tryCommands(t *testing.T, term *terminal, intact func()) {
	long := strings.Repeat("x", 200_000)
	for range 2 {
		for _, c := range []struct {
			command, output string
			code            int
		}{
			{"echo 1; echo 2 >&2; echo 3", "1\n2\n3\n", 0},
			{"printf x", "x", 0},
			{"set -eu; false; echo no", "", 1},
			{"set -e; f() { false; echo no; }; f; echo no", "", 1},
			{"set -e; for i in 1 2; do (false; echo no); echo no; done", "", 1},
			{"set -e; false || echo yes; false && echo no", "yes\n", 1},
			{"for i in 1 2; do exit 6; done", "", 6},
			{"f() { false; return; }; f", "", 1},
			{"f() { return 3; echo no; }; f; echo $?", "3\n", 0},
			{"set -e; f() { return 3; echo no; }; f; echo no", "", 3},
			{"false; echo $?; for i in 1 2; do false; continue; echo no; done", "1\n", 0},
			{"false; echo $nothing", "\n", 0},
			{"exit 3; echo no", "", 3},
			{"false; exit", "", 1},
			{"(exit 7); echo $?", "7\n", 0},
			{"{ exit 2; } >/dev/null", "", 2},
			{"cat", "", 0},
			{"exec >/dev/null 9>/dev/null", "", 0},
			{"cat <<'E'\nit's \\n $a \"é\"\nE", "it's \\n $a \"é\"\n", 0},
			{`printf '\344'`, "\uFFFD", 0},
			{`printf '1%%\r50%%\r\033[32mdone\033[0m\n'`, "done\n", 0},
			{"break", "", 0},
			{"a=" + long + "; echo ${#a}; unset a", "200000\n", 0},
		} {
			assert.Equal(t, term.run(c.command, c.code), c.output, "%.80s", c.command)
			intact()
		}
	}
	for _, command := range []string{`echo "a`, "cat <<E\nno end", "set -x", "set -euo pipefail; false", "set -u; echo $nothing", "return 2"} {
		r := term.call("session_exec", harness.Args{"command": command})
		assert.Assert(t, !r.Running && r.Note == "", "%s: %+v", command, r)
		harness.Lacks(t, r.Output, "__mcp")
		intact()
	}
}

// tryOldMarkers has a command print all that an earlier one could know of how commands end.
func tryOldMarkers(t *testing.T, term *terminal) {
	term.run(`{ set; env; cat /proc/$$/cmdline; printf '\001%s\000' "$__mcp_nonce"; } >"$HOME/saved"`, 0)
	assert.Assert(t, strings.HasSuffix(term.run(`cat "$HOME/saved"; sleep 0.1; echo end; exit 3`, 3), "end\n"))
	assert.Equal(t, term.run("echo next", 0), "next\n")
}

func tryInterrupts(t *testing.T, term *terminal, intact func()) {
	term.run("sleep 300 & job=$!", 0)
	for _, command := range []string{
		"echo go; sleep 300; kept=no",
		"echo go; while :; do :; done; kept=no",
		"f() { while :; do sleep 1 | cat; done; }; echo go; f; kept=no",
		"yes go",
		`sh -c 'trap "" TERM; echo go; sleep 300'; kept=no`,
	} {
		term.start(command)
		harness.Has(t, term.refusal(), command[:6], "session_continue")
		r := term.call("session_continue", harness.Args{"interrupt": true})
		assert.Assert(t, r.ExitCode != nil && *r.ExitCode == 130 && r.Note == "", "%s: %.300v", command, r)
		intact()
	}
	term.run(`kill -0 "$job" && ! grep -q zombie "/proc/$job/status"`, 0)
	term.run("set -e; false; echo no", 1)
	term.run("exit 9", 9)
}
