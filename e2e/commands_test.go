package e2e

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"gotest.tools/v3/assert"

	h "mcpops/e2e/harness"
)

func TestAHostsFileServesOnlyWhatItLists(t *testing.T) {
	t.Parallel()
	u, c, tls := h.NewUser(t), h.Container(t, h.Spec{}), h.TLS(t)
	u.Write("conf/tls/ca.pem", u.Read(tls.CA))
	u.Write("cert.pem", u.Read(tls.Cert))
	file := u.Write("conf/hosts.json", "\ufeff"+strings.ReplaceAll(fmt.Sprintf(`{
		// Saved on Windows.
		"defaultHost": "desk",
		"hosts": {
			"desk": {"url": %q},
			"attic": {"url": %q, "ca": "tls/ca.pem", "cert": "~/cert.pem", "key": %q, "readOnly": true},
			"lost": {"url": "tcp://127.0.0.1:1", "ca": "missing.pem"},
		},
	}`, h.Engine(t).URL, tls.URL, tls.Key), "\n", "\r\n"))
	u.Env = append(u.Env, "MCP_DOCKER_CONFIG="+file)
	s := u.Serve()
	assert.Equal(t, accessOf(u), "attic=read desk=operate lost=operate")
	s.OK("docker_inspect", h.Args{"container": c.Name})
	s.OK("docker_inspect", h.Args{"container": c.Name, "host": "attic"})
	h.Has(t, s.Fails("docker_inspect", h.Args{"container": c.Name, "host": "lost"}), "missing.pem")
	h.Has(t, s.Fails("docker_stop", h.Args{"container": c.Name, "host": "attic"}), "--config "+file)

	h.Has(t, u.Fails("host", "set", h.Local, "--confirm"), "would add it")
	h.Has(t, u.Exec("env", "-u", "MCP_DOCKER_CONFIG", u.Plugin, "host", "set", h.Local, "--confirm").Stderr, "does not bind "+h.ClientName)
	u.Run("host", "set", "attic", "--access", "operate")
	h.Has(t, u.Read(file), "\ufeff{\r\n", "// Saved on Windows.")
	s.OK("docker_stop", h.Args{"container": c.Name, "host": "attic"})
}

func TestDockersFlagsNarrowWhatIsServed(t *testing.T) {
	t.Parallel()
	u := h.NewUser(t)
	u.Context("nas", "ssh://nas.invalid")
	u.Context("prod", "ssh://prod.invalid")
	assert.Equal(t, u.Docker("--context", "nas", "mcpops", "host", "ls", "-q"), "nas\n")
	assert.Equal(t, u.Docker("-H", "ssh://other.invalid", "mcpops", "host", "ls", "--format", "{{.Endpoint}} {{.Access}}"), "ssh://other.invalid read\n")
	h.Lacks(t, u.Run("call", "docker_list_hosts", "--hosts", "nas,prod"), h.Local)
	h.Has(t, u.Fails("serve", "--hosts", "prd"), "did you mean prod")
	h.Has(t, u.Fails("serve", "--hosts", ""), "is empty")
	h.Has(t, u.Fails("serve", "--config", "absent.json"), "absent.json")
	h.Has(t, u.Exec(u.Plugin, "--config", u.Write("hosts.json", "{}"), "serve").Stderr, "serve --config FILE")

	s := u.Serve()
	u.Docker("context", "use", "prod")
	h.Has(t, h.Line(t, s.OK("docker_list_hosts", nil), "prod"), "default")
}

func TestADamagedContextBreaksNoOther(t *testing.T) {
	t.Parallel()
	u := h.NewUser(t)
	u.Write(filepath.Join(u.DockerConfig, "contexts", "meta", "0000", "meta.json"), "{")
	outcome := u.Try("call", "docker_list_hosts")
	h.Has(t, outcome.Stdout, h.Local)
	h.Has(t, u.Try("doctor").Stdout, "not a usable Docker context")
}

func TestAWrongConfigIsNamedAndLeftAlone(t *testing.T) {
	t.Parallel()
	u := h.NewUser(t)
	const wrong = "{\n  \"hosts\": {\n    \"local\": {\"readonly\": true}\n  }\n}\n"
	u.Write(u.ConfigFile, wrong)
	for _, args := range [][]string{{"serve"}, {"host", "ls"}, {"host", "set", h.Local, "--confirm"}, {"doctor"}, {"call", "docker_list_hosts"}} {
		h.Has(t, u.Fails(args...), u.ConfigFile, "line 3, column 15", "did you mean readOnly")
	}
	assert.Equal(t, u.Read(u.ConfigFile), wrong)

	s := u.Serve()
	h.Has(t, s.Fails("docker_list_hosts", nil), "line 3")
	u.Write(u.ConfigFile, "{}")
	s.OK("docker_list_hosts", nil)
}

func TestHostSet(t *testing.T) {
	t.Parallel()
	u := h.NewUser(t)
	h.Has(t, u.Fails("host", "set", "locl", "--confirm"), "did you mean local")
	h.Has(t, u.Fails("host", "set", h.Local, "--access", "opperate"), "did you mean operate")
	h.Has(t, u.Fails("host", "set", h.Local, "--protect", "db["), "can match no container")
	h.Has(t, u.Fails("host", "set", h.Local, "--timeout", "9999"), "from 1 to 600")
	h.Has(t, u.Fails("host", "set", h.Local), "nothing to change")
	h.Has(t, u.Fails("host", "set", h.Local, "--protect", ""), "--protect is empty")
	h.Has(t, u.Fails("host", "set", h.Local, "--access", "full", "--config", ""), "--config is empty")

	var editors sync.WaitGroup
	for i := range 5 {
		editors.Go(func() { assert.Check(t, u.Try("host", "set", h.Local, "--protect", fmt.Sprint("db", i)).Code == 0) })
	}
	editors.Wait()
	row := h.JSON[struct{ Protect []string }](t, h.Line(t, u.Run("host", "ls", "--format", "json"), `"`+h.Local+`"`))
	assert.Equal(t, len(row.Protect), 5)
	for path, mode := range map[string]os.FileMode{u.ConfigFile: 0o600, filepath.Dir(u.ConfigFile): 0o700} {
		info, err := os.Stat(path)
		assert.NilError(t, err)
		assert.Equal(t, info.Mode().Perm(), mode)
	}
	assert.Equal(t, u.Run("host", "reset", h.Local), "local: shell\n")
}

func TestDoctor(t *testing.T) {
	t.Parallel()
	u := h.NewUser(t)
	h.Has(t, u.Docker("--context", h.Local, "mcpops", "doctor"), "shell access; Docker ", "docker mcpops connect")
	own := u.Write("own.json", "{}")
	u.Exec("env", "MCP_DOCKER_CONFIG="+own, u.Plugin, "connect", "cursor")
	u.Run("connect", "gemini")
	report := u.Try("doctor").Stdout
	h.Has(t, h.Line(t, report, "cursor"), own, "do not bind it")
	h.Has(t, h.Line(t, report, "gemini"), "connected in")
	h.Has(t, h.Line(t, u.Try("doctor", "--config", own).Stdout, "gemini"), "do not bind it")
	u.Context("gone", "unix://"+filepath.Join(h.TempDir(t), "docker.sock"))
	u.Context("twin", h.NewLink(t, "unix", h.Engine(t).Socket).URL)
	u.Run("host", "set", h.Local, "--protect", "misspelt")
	h.Has(t, u.Fails("doctor"), "nothing is listening", "start Docker", "reach the same engine under different rules", `"misspelt" matches no container`)
	h.Has(t, u.Fails("doctor", "--config", u.Write("c.json", `{"hosts": {"twn": {"access": "off"}}}`)), "line 1", "did you mean twin")
}

func TestAuditFollows(t *testing.T) {
	t.Parallel()
	u := h.NewUser(t)
	u.Run("call", "docker_list_hosts")
	follow := u.Command(u.Plugin, "audit", "-f", "--format", "{{.Tool}} {{.Outcome}}")
	out, err := follow.StdoutPipe()
	assert.NilError(t, err)
	assert.NilError(t, follow.Start())
	lines := bufio.NewScanner(out)
	next := func() string { lines.Scan(); return lines.Text() }
	assert.Equal(t, next(), "docker_list_hosts ok")
	u.Fails("call", "docker_stop", "--read-only", "container=x")
	assert.Equal(t, next(), "docker_stop refused")
	assert.NilError(t, follow.Process.Signal(os.Interrupt))
	assert.NilError(t, follow.Wait())
	assert.Equal(t, len(auditLog(t, u, "--outcome", "refused", "--since", "1h")), 1)
}

func TestHelpAndCompletion(t *testing.T) {
	t.Parallel()
	u := h.NewUser(t)
	h.Has(t, u.Docker("--help"), "mcpops")
	h.Has(t, u.Run("host", "set", "--help"), "Usage:  docker mcpops host set", "Examples:")
	h.Has(t, u.Run("version"), h.Version)
	h.Has(t, u.Exec(u.Plugin, "help", "serve").Stdout, "--read-only")
	h.Has(t, u.Fails("hots"), "did you mean host")
	h.Has(t, u.Run("help", "host", "set"), "--protect")
	h.Has(t, u.Run("call", "--help"), "docker_diagnose")
	h.Has(t, u.Run("call", "docker_wait", "--help"), "running|healthy")
	h.Has(t, u.Fails("call", "docker_ps"), "did you mean docker_list_containers?")
	for typed, want := range map[string]string{
		"host set ": h.Local, "host set local --access ": "operate", "serve --hosts a,": "a," + h.Local,
		"call ": "docker_inspect", "call docker_get_logs ": "grep=", "call docker_wait until=": "until=healthy", "call docker_stop host=": "host=" + h.Local,
	} {
		h.Has(t, u.Docker(append([]string{"__complete", "mcpops"}, strings.Split(typed, " ")...)...), want)
	}
}
