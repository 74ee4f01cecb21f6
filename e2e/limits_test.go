package e2e

import (
	"strings"
	"testing"

	h "mcpops/e2e/harness"
)

const kilobyte, megabyte = 1 << 10, 1 << 20

// over returns one byte more than a limit.
func over(limit int) string { return strings.Repeat("x", limit+1) }

func TestArgumentsPastALimitAreRefused(t *testing.T) {
	t.Parallel()
	web := h.Container(t, h.Spec{}).Name
	u := h.NewUser(t)
	u.Run("host", "set", h.Local, "--shell-in", web)
	s := u.Serve("--hosts", h.Local)
	shell := h.JSON[struct{ SessionID string }](t, s.OK("create_terminal_session", h.Args{"containerId": web})).SessionID
	for _, c := range []struct {
		tool string
		args h.Args
		want string
	}{
		{"docker_inspect", h.Args{"container": over(4 * megabyte)}, "over 4 MB"},
		{"docker_inspect", h.Args{"container": over(255)}, "not a container's name"},
		{"docker_inspect", h.Args{"container": web, "host": over(megabyte)}, "no host"},
		{"docker_inspect", h.Args{"container": web, over(megabyte): 1}, "unknown argument"},
		{"docker_get_logs", h.Args{"container": web, "tail": 2001}, "1 to 2000"},
		{"docker_get_logs", h.Args{"container": web, "grep": "x", "context": 51}, "0 to 50"},
		{"docker_get_logs", h.Args{"container": web, "grep": over(1000)}, "limit is 1000"},
		{"docker_wait", h.Args{"container": web, "until": "log", "pattern": over(1000)}, "limit is 1000"},
		{"docker_wait", h.Args{"container": web, "until": "exited", "timeoutSeconds": 601}, "1 to 600"},
		{"docker_stop", h.Args{"container": web, "timeoutSeconds": 3601}, "0 to 3600"},
		{"docker_read_file", h.Args{"container": web, "path": strings.Repeat("/a", 65)}, "at most 64 parts"},
		{"docker_exec", h.Args{"container": web, "command": []string{"echo", over(120 * kilobyte)}}, "at most 120 KB"},
		{"session_exec", h.Args{"sessionId": shell, "command": over(megabyte)}, "at most 1024 KB"},
		{"session_exec", h.Args{"sessionId": shell, "command": over(120 * kilobyte), "tty": true}, "120 KB with tty"},
		{"session_exec", h.Args{"sessionId": shell, "command": "true", "timeoutMs": 3_600_001}, "0 to 3600000"},
	} {
		refusal := s.Call(c.tool, c.args)
		if !refusal.IsError || !strings.Contains(refusal.Text, c.want) || len(refusal.Text) > 400 {
			t.Errorf("%s must be refused briefly with %q: %.500s", c.tool, c.want, refusal.Text)
		}
	}
	h.Has(t, s.OK("session_exec", h.Args{"sessionId": shell, "command": "echo $((6*7))"}), "42")
}

func TestAMessagePastTheLimitEndsNothing(t *testing.T) {
	t.Parallel()
	wire := h.NewUser(t).Wire("docker", "mcpops", "serve")
	wire.Send(`"id":1,"method":"` + over(32*megabyte) + `"`)
	h.Has(t, wire.Receive(), "at most 32 MB")
	wire.Send(`"id":2,"method":"ping"`)
	h.Has(t, wire.Receive(), `"id":2,"result"`)
}

func TestFilesPastALimitAreRefused(t *testing.T) {
	t.Parallel()
	u := h.NewUser(t)
	for want, config := range map[string]string{
		"at most 4 MB":          "{}//" + over(4*megabyte),
		"more than 1000 levels": `{"hosts":` + strings.Repeat("[", 1001),
		"from 1024 to 4194304":  `{"maxOutputBytes": 4194305}`,
		"from 1 to 600":         `{"hosts": {"local": {"timeoutSeconds": 601}}}`,
	} {
		h.Has(t, u.Fails("host", "ls", "--config", u.Write("hosts.json", config)), want)
	}
	for want, env := range map[string]string{"at most 1 MB": "#" + over(megabyte), "at most 120 KB": "A=" + over(120*kilobyte)} {
		h.Has(t, u.Fails("server", "add", "big", "--image", "none", "--env-file", u.Write("env", env)), want)
	}
	h.Has(t, u.Fails("server", "add", over(30), "--image", "none"), "30")
}
