package e2e

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/docker/docker/api/types/container"
	"gotest.tools/v3/assert"

	"mcpops/e2e/harness"
)

// logsOf runs a container to its end and returns a way to ask for its logs.
func logsOf(t *testing.T, spec harness.Spec) func(harness.Args) string {
	t.Helper()
	spec.Exits = true
	c, s := harness.Container(t, spec), harness.NewUser(t).Serve()
	return func(args harness.Args) string {
		t.Helper()
		args["container"] = c.Name
		return s.OK("docker_get_logs", args)
	}
}

// speaker starts a container that runs each command sent to it, and returns
// once the engine has logged the word: sleeps would not order the lines on a busy machine.
func speaker(t *testing.T, spec harness.Spec) (*harness.Instance, func(word, redirect string)) {
	t.Helper()
	spec.Cmd = []string{"sh"}
	spec.Edit = func(c *container.Config, _ *container.HostConfig) { c.OpenStdin = true }
	c := harness.Container(t, spec)
	stdin, err := harness.Engine(t).ContainerAttach(t.Context(), c.ID, container.AttachOptions{Stream: true, Stdin: true})
	assert.NilError(t, err)
	t.Cleanup(stdin.Close)
	return c, func(word, redirect string) {
		t.Helper()
		_, err := stdin.Conn.Write([]byte("echo " + word + redirect + "\n"))
		assert.NilError(t, err)
		c.WaitLog(word)
	}
}

func TestLogsKeepStreamsInOrderAndApart(t *testing.T) {
	t.Parallel()
	c, say := speaker(t, harness.Spec{})
	say("alpha", "")
	say("beta", " >&2")
	say("gamma", "")

	logs := harness.NewUser(t).Serve().OK("docker_get_logs", harness.Args{"container": c.Name})
	harness.InOrder(t, logs, "alpha", "beta", "gamma")
	marks := func(word string) string {
		return regexp.MustCompile(`[-0-9:.TZ ]|`+word).ReplaceAllString(harness.Line(t, logs, word), "")
	}
	assert.Equal(t, marks("alpha"), marks("gamma"), logs)
	assert.Assert(t, marks("alpha") != marks("beta"), "stderr looks like stdout:\n%s", logs)
}

func TestLogsOfAProjectMergeByTime(t *testing.T) {
	t.Parallel()
	_, web := speaker(t, harness.Spec{Name: "web", Project: "shop"})
	_, db := speaker(t, harness.Spec{Name: "db", Project: "shop"})
	web("alpha", "")
	db("beta", "")
	web("gamma", "")
	db("delta", "")
	s := harness.NewUser(t).Serve()

	logs := s.OK("docker_get_logs", harness.Args{"project": harness.Name(t, "shop")})
	harness.InOrder(t, logs, "alpha", "beta", "gamma", "delta")
	harness.Has(t, harness.Line(t, logs, "alpha"), "web")
	harness.Has(t, harness.Line(t, logs, "beta"), "db")

	last := s.OK("docker_get_logs", harness.Args{"project": harness.Name(t, "shop"), "tail": 2})
	harness.InOrder(t, last, "gamma", "delta")
	harness.Lacks(t, last, "alpha", "beta")
}

func TestLogsWindow(t *testing.T) {
	t.Parallel()
	c, say := speaker(t, harness.Spec{})
	say("alpha", "")
	// The engine's clock stamps the lines, and in a VM it is not ours.
	info, err := harness.Engine(t).Info(t.Context())
	assert.NilError(t, err)
	say("omega", "")
	s := harness.NewUser(t).Serve()

	for _, tc := range []struct {
		bound, value string
		alpha, omega bool
	}{
		{"since", info.SystemTime, false, true},
		{"until", info.SystemTime, true, false},
		{"since", "10m", true, true},
		{"since", "1h30m", true, true},
		{"since", "2d", true, true},
		{"until", "2d", false, false},
		{"since", time.Now().AddDate(0, 0, -2).Format(time.DateOnly), true, true},
		{"until", "2020-01-02", false, false},
	} {
		logs := s.OK("docker_get_logs", harness.Args{"container": c.Name, tc.bound: tc.value})
		assert.Check(t, strings.Contains(logs, "alpha") == tc.alpha && strings.Contains(logs, "omega") == tc.omega, "%v:\n%s", tc, logs)
		assert.Check(t, strings.TrimSpace(logs) != "", "an empty log must say so")
	}
}

func TestLogsOfATerminal(t *testing.T) {
	t.Parallel()
	logs := logsOf(t, harness.Spec{TTY: true, Script: `printf '\033[31mred\033[0m alert\n\033]0;title\007second \344 line\n'`})(harness.Args{})
	harness.InOrder(t, logs, "red alert", "second", "line")
	harness.Lacks(t, logs, "\x1b", "\r", "\a", "[31m", "title")
}

func TestLogsFoldRepeats(t *testing.T) {
	t.Parallel()
	logs := logsOf(t, harness.Spec{Script: "echo before; yes retrying | head -n 137; echo after"})(harness.Args{})
	harness.InOrder(t, logs, "before", "retrying", "after")
	harness.Has(t, logs, "137")
	assert.Equal(t, strings.Count(logs, "retrying"), 1, logs)
}

func TestLogsTail(t *testing.T) {
	t.Parallel()
	logs := logsOf(t, harness.Spec{Script: `printf 'n%04d\n' $(seq 300)`})
	byDefault := logs(harness.Args{})
	harness.InOrder(t, byDefault, "n0101", "n0300")
	harness.Lacks(t, byDefault, "n0100")
	harness.InOrder(t, logs(harness.Args{"tail": 2000}), "n0001", "n0300")
}

func TestLogsGrepFiltersBeforeTailing(t *testing.T) {
	t.Parallel()
	logs := logsOf(t, harness.Spec{Script: `echo ERROR disk full; printf 'INFO request %04d\n' $(seq 5000)`})

	found := logs(harness.Args{"grep": "ERROR"})
	harness.Has(t, found, "disk full")
	harness.Lacks(t, found, "INFO")
	assert.Check(t, regexp.MustCompile(`\b5,?001\b`).MatchString(found), "no count of scanned lines:\n%s", found)

	around := logs(harness.Args{"grep": "request 2500", "context": 1})
	harness.InOrder(t, around, "request 2499", "request 2500", "request 2501")
	harness.Lacks(t, around, "request 2498", "request 2502")
}

func TestLogsRejoinALineThatDockerSplit(t *testing.T) {
	t.Parallel()
	// Docker splits at 16,384 bytes, which is inside the word and inside the secret.
	const secret = "plum-tractor-violet-9"
	script := `pad() { head -c $1 /dev/zero | tr '\0' .; }
		echo "$(pad 16380)straddling$(pad 610)"
		echo "$(pad 16374) $DB_PASSWORD $(pad 600)"`
	for name, tty := range map[string]bool{"framed": false, "terminal": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			logs := logsOf(t, harness.Spec{TTY: tty, Script: script, Env: []string{"DB_PASSWORD=" + secret}})
			harness.Has(t, logs(harness.Args{"grep": "strad+ling"}), "straddling")
			harness.Lacks(t, logs(harness.Args{}), secret[:8], secret[10:])
			harness.Lacks(t, logs(harness.Args{"grep": secret[10:] + "|" + secret[:8]}), "....")
		})
	}
}

// A log is opened while its container is looked up, on a guess at what the name means.
func TestLogsFollowANameToAnotherContainer(t *testing.T) {
	t.Parallel()
	first := harness.Container(t, harness.Spec{Name: "web", Exits: true, Script: `echo "first $DB_PASSWORD"`, Env: []string{"DB_PASSWORD=plum-tractor-violet"}})
	second := harness.Container(t, harness.Spec{Name: "next", Exits: true, Script: "echo second"})
	u := harness.NewUser(t)
	s, args := u.Serve(), harness.Args{"container": first.Name}
	for range 2 {
		harness.Has(t, s.OK("docker_get_logs", args), "first ***REDACTED***")
	}
	u.Docker("rename", first.Name, first.Name+"-old")
	harness.Has(t, s.Fails("docker_get_logs", args), "no container")
	u.Docker("rename", second.Name, first.Name)
	text := s.OK("docker_get_logs", args)
	harness.Has(t, text, "second")
	harness.Lacks(t, text, "first", "plum")
}
