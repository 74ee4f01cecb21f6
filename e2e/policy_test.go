package e2e

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"gotest.tools/v3/assert"

	"mcpops/backend/policy"
	"mcpops/backend/tools"
	h "mcpops/e2e/harness"
)

// contract is the access that each tool needs, and a call of it on a container. A tool
// that is missing here fails TestEveryToolAtEveryLevel.
var contract = map[string]struct {
	access string
	call   func(t *testing.T, s *h.Session, container string) h.Args
}{
	"docker_list_hosts":      {"read", with(nil)},
	"docker_list_containers": {"read", with(h.Args{"name": theContainer})},
	"docker_get_logs":        {"read", with(h.Args{"container": theContainer})},
	"docker_inspect":         {"read", with(h.Args{"container": theContainer})},
	"docker_stats":           {"read", with(h.Args{"container": theContainer})},
	"docker_start":           {"operate", with(h.Args{"container": theContainer})},
	"docker_stop":            {"operate", with(h.Args{"container": theContainer})},
	"docker_restart":         {"operate", with(h.Args{"container": theContainer})},
	"docker_rm":              {"operate", with(h.Args{"container": theContainer, "force": true})},

	"docker_diagnose":       {"read", with(h.Args{"container": theContainer})},
	"docker_wait":           {"read", with(h.Args{"container": theContainer, "until": "running"})},
	"docker_events":         {"read", with(h.Args{"container": theContainer})},
	"docker_list_resources": {"read", with(h.Args{"kind": "networks"})},

	"create_terminal_session": {"shell", with(h.Args{"containerId": theContainer})},
	"session_exec":            {"shell", inSession(h.Args{"command": "true"}, "")},
	"session_continue":        {"shell", inSession(h.Args{"input": "x\n"}, "read -r line")},
	"list_sessions":           {"shell", with(nil)},
	"close_session":           {"shell", inSession(nil, "")},
	"docker_exec":             {"shell", with(h.Args{"container": theContainer, "command": []string{"true"}})},
	"docker_read_file":        {"shell", with(h.Args{"container": theContainer, "path": "/etc/passwd"})},

	"list_projects_container": {"read", with(nil)},
	"php_fpm_status":          {"shell", with(h.Args{"container": theContainer})},
	"php_fpm_reload":          {"operate", with(h.Args{"container": theContainer})},

	"docker_run": {"full", func(t *testing.T, _ *h.Session, container string) h.Args {
		return h.Args{"host": h.Local, "image": h.Busybox.Ref(t), "name": container + "-fpm", "network": "none", "options": []string{"--rm"}}
	}},
	"docker_pull": {"full", func(t *testing.T, _ *h.Session, _ string) h.Args {
		return h.Args{"host": h.Local, "image": h.Images(t).Push(t, "app:1")}
	}},
	"docker_compose": {"full", func(t *testing.T, _ *h.Session, _ string) h.Args {
		return h.Args{"host": h.Local, "action": "down", "project": h.Name(t, "shop")}
	}},
	"docker_update": {"full", with(h.Args{"container": theContainer})},
	// Without a plan's id, nothing is removed.
	"docker_prune": {"full", with(h.Args{"kind": "networks"})},

	"mcp_list_servers": {"read", with(nil)},
}

const theContainer = "the container"

// inSession opens a session for the call, with a command waiting in it if one is given.
func inSession(args h.Args, waiting string) func(*testing.T, *h.Session, string) h.Args {
	return func(t *testing.T, s *h.Session, container string) h.Args {
		filled := h.Args{"sessionId": newShellID(t, s, container)}
		if waiting != "" {
			s.OK("session_exec", h.Args{"sessionId": filled["sessionId"], "command": waiting, "tty": true, "timeoutMs": 100})
		}
		maps.Copy(filled, args)
		return filled
	}
}

func with(args h.Args) func(*testing.T, *h.Session, string) h.Args {
	return func(_ *testing.T, _ *h.Session, container string) h.Args {
		filled := h.Args{"host": h.Local}
		maps.Copy(filled, args)
		for key, value := range filled {
			if value == theContainer {
				filled[key] = container
			}
		}
		return filled
	}
}

type auditEntry struct {
	Client, Host, Tool, Outcome, Error string
	Arguments                          map[string]any
}

func auditLog(t *testing.T, u *h.User, flags ...string) []auditEntry {
	var entries []auditEntry
	for line := range strings.Lines(u.Run(append([]string{"audit", "--format", "json"}, flags...)...)) {
		entries = append(entries, h.JSON[auditEntry](t, line))
	}
	return entries
}

func lastAudited(t *testing.T, u *h.User) auditEntry { return auditLog(t, u, "-n", "1")[0] }

func TestEveryToolAtEveryLevel(t *testing.T) {
	t.Parallel()
	assert.Equal(t, len(tools.Inventory()), len(contract))
	for _, tool := range tools.Inventory() {
		t.Run(tool.Name, func(t *testing.T) {
			t.Parallel()
			term, known := contract[tool.Name]
			assert.Assert(t, known, "add the tool to the contract")
			assert.Equal(t, tool.Access.String(), term.access)
			spec := h.Spec{Name: "php-fpm"}
			if strings.HasPrefix(tool.Name, "php_") {
				spec.Image, spec.Cmd = h.PHPFPM, []string{"php-fpm"}
			}
			u, c := h.NewUser(t), h.Container(t, spec)
			switch tool.Name {
			case "docker_pull":
				u.Login(h.Images(t))
			case "docker_compose":
				useCompose(t, u)
				h.Container(t, h.Spec{Name: "shop-fpm", Project: "shop", Labels: map[string]string{"com.docker.compose.config-hash": "0", "com.docker.compose.oneoff": "False"}})
			}
			if spec.Image != nil {
				c.WaitLog("ready to handle connections")
			}
			started := c.StartedAt()
			rules := func(text string) { u.Write(u.ConfigFile, `{"hosts": {"local": {`+text+`}}}`) }
			rules(`"access": "full"`)
			s := u.Serve()
			refused := func(s *h.Session, args h.Args, why string) {
				t.Helper()
				h.Has(t, s.Fails(tool.Name, args), "refused", why)
				entry := lastAudited(t, u)
				assert.Equal(t, entry.Tool+" "+entry.Outcome, tool.Name+" refused")
				assert.Equal(t, c.Status()+c.StartedAt(), "running"+started)
			}
			// Arguments are made under full access, as a session's id can only be.
			under := func(text string) h.Args {
				rules(`"access": "full"`)
				args := term.call(t, s, c.Name)
				rules(text)
				return args
			}

			for level := policy.Off; level < tool.Access; level++ {
				args, why := under(`"access": "`+level.String()+`"`), "--access "+term.access
				if level == policy.Off {
					why = "no host"
				}
				refused(s, args, why)
				assert.Assert(t, s.Tools()[tool.Name] == nil, "listed at %s", level)
			}
			refused(s, under(`"access": full`), "line 1, column 32")
			if tool.Access > policy.Read {
				refused(u.Serve("--read-only"), under(`"access": "full"`), "--read-only")
			}
			// Closing a shell is the one change that is always welcome.
			changes := tool.Effect != tools.Reads && tool.Name != "close_session"
			// A prune only plans here. Its own tests carry plans out, on nothing but what they made.
			if tool.Name == "docker_prune" {
				changes = false
			} else if changes || tool.Access >= policy.Shell && tool.Reach != tools.NoHost {
				// A pull touches no container.
				if tool.Name != "docker_pull" {
					refused(s, under(`"access": "full", "protect": ["*-fpm"]`), "protected")
				}
			}
			if changes {
				refused(s, under(`"access": "full", "confirm": true`), "cannot ask")
			}

			for level := tool.Access; level <= policy.Full; level++ {
				if c.Status() != "running" {
					c = h.Container(t, h.Spec{Name: "php-fpm-" + level.String()})
				}
				s.OK(tool.Name, under(`"access": "`+level.String()+`"`))
				assert.Assert(t, s.Tools()[tool.Name] != nil, "not listed at %s", level)
				entry := lastAudited(t, u)
				assert.Equal(t, entry.Client+" "+entry.Tool+" "+entry.Outcome, h.ClientName+" "+tool.Name+" ok")
			}
		})
	}
}

func accessOf(u *h.User, flags ...string) string {
	return strings.Join(strings.Fields(u.Run(append([]string{"host", "ls", "--format", "{{.Name}}={{.Access}}"}, flags...)...)), " ")
}

func TestDefaultAccess(t *testing.T) {
	t.Parallel()
	u := h.NewUser(t)
	u.Context("nas", "ssh://nas.invalid")
	u.Context("tunnel", "tcp://127.0.0.1:1")
	h.Has(t, accessOf(u), "local=shell nas=read tunnel=read")
	file := u.Write("hosts.json", `{"hosts": {"a": {"url": "ssh://a.invalid"}, "b": {"url": "ssh://b.invalid", "readOnly": true}}}`)
	assert.Equal(t, accessOf(u, "--config", file), "a=operate b=read")
}

func TestAHostThatIsOffIsNeverSeen(t *testing.T) {
	t.Parallel()
	u, vault := h.NewUser(t), h.Socket(t)
	u.Context("vault", "unix://"+strings.TrimPrefix(vault.URL, "unix://"))
	u.Run("host", "set", "vault", "--access", "off")
	s := u.Serve()
	h.Lacks(t, s.OK("docker_list_hosts", nil)+s.OK("docker_list_containers", h.Args{"host": "*"})+s.Fails("docker_stats", h.Args{"host": "vaul"}), "vault")
	assert.Equal(t, s.Fails("docker_stats", h.Args{"host": "vault"}), strings.Replace(s.Fails("docker_stats", h.Args{"host": "xyzzy"}), "xyzzy", "vault", 1))
	assert.Equal(t, vault.Accepted(), 0)
}

func TestWritesNeedAHostWhenThereAreSeveral(t *testing.T) {
	t.Parallel()
	u, c := h.NewUser(t), h.Container(t, h.Spec{})
	u.Context("nas", "ssh://nas.invalid")
	s := u.Serve()
	s.OK("docker_inspect", h.Args{"container": c.Name})
	h.Has(t, s.Fails("docker_stop", h.Args{"container": c.Name}), "needs host")
	h.Has(t, s.Fails("docker_stop", h.Args{"container": c.Name, "host": "*"}), "one host")
	assert.Equal(t, c.Status(), "running")
}

func TestProtectionHoldsHoweverAContainerIsNamed(t *testing.T) {
	t.Parallel()
	u := h.NewUser(t)
	db, web := h.Container(t, h.Spec{Name: "db", Project: "shop"}), h.Container(t, h.Spec{Name: "web", Project: "shop"})
	labelled := h.Container(t, h.Spec{Labels: map[string]string{"mcpops.protect": "yes"}})
	hosted := h.Container(t, h.Spec{Labels: map[string]string{"mcpops.server": "github"}, Env: []string{"PLAIN=hosted-setting"}, Script: "echo as $PLAIN"})
	u.Run("host", "set", h.Local, "--protect", db.Name)
	s := u.Serve("--hosts", h.Local, "--no-redact")
	for _, args := range []h.Args{
		{"container": db.Name},
		{"container": "/" + db.Name},
		{"container": db.ID},
		{"container": db.ID[:10]},
		{"project": h.Name(t, "shop")},
		{"container": labelled.Name},
		{"container": hosted.Name},
	} {
		h.Has(t, s.Fails("docker_stop", args), "refused", "protected")
	}
	for _, c := range []*h.Instance{db, web, labelled, hosted} {
		assert.Equal(t, c.Status(), "running")
	}
	hosted.WaitLog("as ")
	h.Has(t, u.Run("call", "docker_get_logs", "container="+hosted.Name), "as ***REDACTED***")
	for _, full := range []bool{false, true} {
		h.Lacks(t, s.OK("docker_inspect", h.Args{"container": hosted.Name, "full": full}), "hosted-setting")
	}

	for _, pattern := range []string{"web", h.Name(t, "shop"), web.ID[:12], web.Name + ".*"} {
		u.Run("host", "set", h.Local, "--protect", pattern)
		h.Has(t, s.Fails("docker_stop", h.Args{"container": web.Name}), "protected")
		u.Run("host", "set", h.Local, "--protect-rm", pattern)
	}

	// The command in the refusal is the one that lifts it.
	_, lift, _ := strings.Cut(s.Fails("docker_stop", h.Args{"container": db.Name}), "with: ")
	assert.Equal(t, u.Exec("sh", "-c", lift).Code, 0)
	s.OK("docker_stop", h.Args{"container": db.Name})
}

func TestASecondNameIsNoWayRound(t *testing.T) {
	t.Parallel()
	u, c := h.NewUser(t), h.Container(t, h.Spec{})
	link := filepath.Join(h.TempDir(t), "other.sock")
	assert.NilError(t, os.Symlink(h.Engine(t).Socket, link))
	u.Context("other", "unix://"+link)
	u.Run("host", "set", h.Local, "--access", "read")
	stop := []string{"mcpops", "call", "docker_stop", "container=" + c.Name}
	for _, outcome := range []h.Outcome{
		u.Exec("docker", append(stop, "host=other")...),
		u.Exec("docker", append([]string{"--context", "other"}, stop...)...),
		u.Exec("docker", append([]string{"-H", "unix://" + link}, stop...)...),
		u.Exec("env", append([]string{"DOCKER_HOST=unix://" + link, "docker"}, append(stop, "--hosts=default")...)...),
	} {
		h.Has(t, outcome.Stderr, "refused", "local is the same endpoint")
	}
	u.Docker("context", "update", h.Local, "--docker", "host=ssh://elsewhere.invalid")
	h.Has(t, u.Fails(append(stop[1:], "host=other")...), "refused")
	u.Docker("context", "rm", "--force", h.Local)
	h.Has(t, u.Fails(append(stop[1:], "host=other")...), "refused")
	assert.Equal(t, c.Status(), "running")
}

func TestAGrantLapsesWhenTheContextIsRepointed(t *testing.T) {
	t.Parallel()
	for name, grant := range map[string]func(u *h.User){
		"by command": func(u *h.User) { u.Run("host", "set", h.Local, "--access", "operate") },
		"by hand":    func(u *h.User) { u.Write(u.ConfigFile, `{"hosts": {"local": {"access": "operate"}}}`) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			staging, production := h.NewLink(t, "unix", h.Engine(t).Socket), h.NewLink(t, "unix", h.Engine(t).Socket)
			u, c := h.NewUserOf(t, staging.URL), h.Container(t, h.Spec{})
			grant(u)
			s, args := u.Serve("--hosts", h.Local), h.Args{"container": c.Name}
			s.OK("docker_start", args)
			u.Docker("context", "update", h.Local, "--docker", "host="+production.URL)
			h.Has(t, s.Fails("docker_stop", args), "lapsed")
			u.Run("host", "set", h.Local, "--protect", "other")
			h.Has(t, u.Serve("--hosts", h.Local).Fails("docker_stop", args), "lapsed")
			u.Run("host", "set", h.Local, "--access", "operate")
			s.OK("docker_stop", args)
		})
	}
}

func TestAChangeReachesARunningServer(t *testing.T) {
	t.Parallel()
	h.EachEra(t, func(t *testing.T, protocol string) {
		u, c := h.NewUser(t), h.Container(t, h.Spec{})
		var announced atomic.Bool
		s := u.ServeTo(h.Client{Protocol: protocol, ToolsChanged: func() { announced.Store(true) }}, "--hosts", h.Local)
		args := h.Args{"container": c.Name}
		s.OK("docker_start", args)
		u.Run("host", "set", h.Local, "--access", "read")
		h.Has(t, s.Fails("docker_stop", args), "refused")
		h.Eventually(t, "the new tool list is announced", announced.Load)

		// An editor that saves by removing the file must not open a window of default access.
		saved := u.Read(u.ConfigFile)
		assert.NilError(t, os.Remove(u.ConfigFile))
		h.Has(t, s.Fails("docker_stop", args), "has gone")
		u.Write(u.ConfigFile, "")
		h.Has(t, s.Fails("docker_inspect", args), "refused", "config.json")
		u.Write(u.ConfigFile, saved)
		s.OK("docker_inspect", args)
		u.Run("host", "reset", h.Local)
		s.OK("docker_stop", args)
	})
}

func TestConfirm(t *testing.T) {
	t.Parallel()
	h.EachEra(t, func(t *testing.T, protocol string) {
		u, c := h.NewUser(t), h.Container(t, h.Spec{})
		u.Run("host", "set", h.Local, "--confirm")
		answers, questions := make(chan string, 1), make(chan string, 3)
		s := u.ServeTo(h.Client{Protocol: protocol, Elicit: func(p *mcp.ElicitParams) *mcp.ElicitResult {
			questions <- p.Message
			return &mcp.ElicitResult{Action: <-answers}
		}}, "--hosts", h.Local)
		args := h.Args{"container": c.Name}
		s.OK("docker_inspect", args)
		assert.Equal(t, len(questions), 0)

		for _, no := range []string{"decline", "cancel"} {
			answers <- no
			h.Has(t, s.Fails("docker_stop", args), "declined")
			h.Has(t, <-questions, h.Local, "stop", c.Name)
		}
		assert.Equal(t, c.Status(), "running")
		answers <- "accept"
		s.OK("docker_stop", args)
		assert.Equal(t, c.Status(), "exited")
	})
}

func TestAChangeThatCannotBeAuditedIsRefused(t *testing.T) {
	t.Parallel()
	u, c := h.NewUser(t), h.Container(t, h.Spec{})
	assert.NilError(t, os.MkdirAll(filepath.Join(u.DockerConfig, "mcpops", "audit.jsonl"), 0o700))
	s := u.Serve("--hosts", h.Local)
	s.OK("docker_inspect", h.Args{"container": c.Name})
	h.Has(t, s.Fails("docker_stop", h.Args{"container": c.Name}), "cannot be audited")
	assert.Equal(t, c.Status(), "running")
}

func TestTheAuditLogIsMaskedEvenWithNoRedact(t *testing.T) {
	t.Parallel()
	u, c := h.NewUser(t), h.Container(t, h.Spec{Env: []string{"DB_PASSWORD=plum-Orchard-93"}})
	s := u.Serve("--no-redact")
	h.Has(t, s.OK("docker_inspect", h.Args{"container": c.Name}), "plum-Orchard-93")
	s.OK("docker_get_logs", h.Args{"container": c.Name, "grep": "plum-Orchard-93"})
	assert.Equal(t, lastAudited(t, u).Arguments["grep"], "***REDACTED***")
	s.Call("no_such\x1b[31m_tool", nil)
	assert.Equal(t, lastAudited(t, u).Outcome, "error")
	h.Lacks(t, u.Run("audit")+u.Read(filepath.Join(u.DockerConfig, "mcpops", "audit.jsonl")), "plum", "\x1b")
}

func TestToolsets(t *testing.T) {
	t.Parallel()
	u := h.NewUser(t)
	assert.Equal(t, len(u.Serve("--toolsets", "containers").Tools()), 9)
	h.Has(t, u.Fails("serve", "--toolsets", "container"), "did you mean containers")
}
