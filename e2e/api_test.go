package e2e

import (
	"bufio"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"gotest.tools/v3/assert"

	h "mcpops/e2e/harness"
	"mcpops/extension"
)

func TestAPIGuards(t *testing.T) {
	t.Parallel()
	ui := h.NewUser(t).UI()
	for _, c := range []struct {
		status            int
		code, route, body string
		headers           []string
	}{
		{401, "unauthorized", "GET /api/hosts", "", []string{"Authorization", ""}},
		{401, "unauthorized", "GET /api/nothing", "", []string{"Authorization", "Bearer wrong"}},
		{401, "unauthorized", "GET /%61pi/hosts", "", []string{"Authorization", ""}},
		{401, "unauthorized", "POST /handoff", `{"code":""}`, nil},
		{403, "refused", "GET /api/hosts", "", []string{"Host", "localhost.example"}},
		{403, "refused", "GET /", "", []string{"Host", "example.test"}},
		{404, "not_found", "GET /api/nothing", "", nil},
		{404, "not_found", "GET /assets/../../README.txt", "", nil},
		{404, "not_found", "PATCH /api/hosts/nothing", "{}", nil},
		{404, "not_found", "GET /api/servers/nothing", "", nil},
		{404, "not_found", "DELETE /api/sessions/nothing", "", nil},
		{405, "invalid", "PUT /api/hosts", "", nil},
		{400, "invalid", "PATCH /api/hosts/local", `{"level":"read"}`, nil},
		{400, "invalid", "PATCH /api/hosts/local", `{"access":"root"}`, nil},
		{400, "invalid", "PATCH /api/hosts/local", `{}{}`, nil},
		{400, "invalid", "GET /api/audit?limit=0", "", nil},
		{413, "invalid", "PATCH /api/hosts/local", strings.Repeat(" ", 1<<20) + "{}", nil},
		{422, "failed", "PATCH /api/hosts/local", `{"timeoutSeconds":-1}`, nil},
	} {
		failure := h.JSON[extension.Failure](t, ui.Expect(c.status, c.route, c.body, c.headers...))
		assert.Assert(t, string(failure.Code) == c.code && failure.Message != "", "%s: %+v", c.route, failure)
	}
	h.Has(t, ui.Expect(413, "PATCH /api/hosts/local", strings.Repeat(" ", 1<<20)+"{}"), "1 MB")
	h.Has(t, ui.Expect(400, "GET /api/audit?limit=1001", ""), "1 to 1000")
	status, header, _ := ui.Send("OPTIONS /api/hosts", "", "Authorization", "", "Origin", "null", "Access-Control-Request-Method", "PATCH")
	assert.Equal(t, status, 204)
	assert.Equal(t, header.Get("Access-Control-Allow-Origin")+header.Get("Access-Control-Allow-Private-Network"), "*true")
	for _, path := range []string{"hosts", "sessions", "servers", "audit", "connect"} {
		h.Lacks(t, ui.Get("/api/"+path), "null")
	}
}

func TestAPIHandsThePageOverOnce(t *testing.T) {
	t.Parallel()
	u := h.NewUser(t)
	ui := u.UI()
	status, header, _ := ui.Send("GET /", "")
	if status == 404 {
		h.Has(t, u.Fails("ui"), "make install")
		return
	}
	h.Has(t, header.Get("Content-Security-Policy"), "script-src 'self';", "'nonce-")
	h.Lacks(t, ui.Get("/"), "__CSP_NONCE__")

	for _, opener := range []string{"bin/xdg-open", "bin/open"} {
		assert.NilError(t, os.Chmod(u.Write(opener, "#!/bin/sh\necho \"$1\" >\"$HOME/opened\"\n"), 0o700))
	}
	u.Write("opened", "")
	cmd := u.Command(u.Plugin, "ui")
	stdout, err := cmd.StdoutPipe()
	assert.NilError(t, err)
	assert.NilError(t, cmd.Start())
	printed, err := bufio.NewReader(stdout).ReadString('\n')
	assert.NilError(t, err)
	h.Eventually(t, "the browser opens", func() bool { return u.Read("opened") != "" })
	var code string
	ui.URL, code, _ = strings.Cut(strings.TrimSpace(u.Read("opened")), "/#code=")
	ui.Token = h.JSON[extension.Grant](t, ui.Expect(200, "POST /handoff", `{"code":"`+code+`"}`)).Token
	ui.Get("/api/hosts")
	ui.Expect(401, "POST /handoff", `{"code":"`+code+`"}`)
	h.Lacks(t, printed+u.Read("opened"), ui.Token)
	assert.NilError(t, cmd.Process.Signal(os.Interrupt))
	assert.NilError(t, cmd.Wait())
}

func apiHost(t *testing.T, ui *h.UI, name string) extension.Host {
	hosts := h.JSON[extension.HostList](t, ui.Get("/api/hosts")).Hosts
	return hosts[slices.IndexFunc(hosts, func(host extension.Host) bool { return host.Name == name })]
}

// eventStream returns the event stream, past its opening lines.
func eventStream(ui *h.UI) func(string) string {
	until := ui.Stream("GET /api/events")
	for range 5 {
		until("topic")
	}
	return until
}

func TestAPIHosts(t *testing.T) {
	t.Parallel()
	u, web := h.NewUser(t), h.Container(t, h.Spec{})
	u.Context("silent", h.Silent(t).URL)
	u.Context("a+b", "unix://"+filepath.Join(u.Home, "none.sock"))
	ui, assistant := u.UI(), u.Serve()
	assert.Equal(t, string(apiHost(t, ui, "silent").Status.State), "checking")
	h.Eventually(t, "the engine answers", func() bool { return apiHost(t, ui, h.Local).Status.Running > 0 })
	h.Has(t, ui.Expect(200, "POST /api/hosts/a%2Bb/test", ""), `"down"`, "start Docker there")

	h.Has(t, ui.Expect(200, "PATCH /api/hosts/local", `{"access":"read","protect":["db*"]}`), `"access":"read"`, `"protect":["db*"]`)
	h.Has(t, assistant.Fails("docker_stop", h.Args{"host": h.Local, "container": web.Name}), "refused")
	h.Has(t, ui.Get("/api/audit?outcome=refused&text="+strings.ToUpper(web.Name)), "docker_stop", h.ClientName)
	h.Has(t, ui.Expect(200, "POST /api/hosts/local/reset", ""), `"protect":[]`)

	until := eventStream(ui)
	assistant.OK("docker_inspect", h.Args{"host": h.Local, "container": web.Name})
	until("audit")
	u.Write(u.ConfigFile, "{\n\"hosts\": 3}")
	until("servers")
	h.Has(t, ui.Expect(409, "GET /api/hosts", ""), `"config"`, "config.json: line 2")
}

func TestAPISessions(t *testing.T) {
	t.Parallel()
	c, u := idleBox(t, h.Busybox), shellUser(t)
	ui := u.UI()
	until := eventStream(ui)
	theirs := openTerminal(t, u.Serve(), h.Args{"containerId": c.Name})
	until("sessions")
	path := "/api/sessions/" + theirs.SessionID
	transcript := ui.Stream("GET " + path + "/transcript")
	theirs.start("echo n$((1+1)); echo go; sleep 300")
	transcript("n2")
	ui.Expect(404, "POST "+path+"/run", `{"command":"true"}`)
	ui.Expect(204, "POST "+path+"/interrupt", "")
	assert.Equal(t, *theirs.call("session_continue", h.Args{}).ExitCode, 130)
	ui.Expect(204, "DELETE "+path, "")
	transcript(`"ended":true`)

	u.Run("host", "set", h.Local, "--confirm")
	open := `{"host":"local","container":"` + c.Name + `"}`
	own := h.JSON[extension.Session](t, ui.Expect(200, "POST /api/sessions", open))
	path = "/api/sessions/" + own.ID
	h.Has(t, ui.Expect(200, "POST "+path+"/run", `{"command":"read -r a; echo got $a","tty":true,"timeoutMs":0}`), `"running":true`)
	h.Has(t, ui.Expect(200, "POST "+path+"/continue", `{"input":"this"}`), "got this")
	h.Has(t, u.Run("session", "ls"), own.ID, "mcpops ui")
	h.Has(t, ui.Get("/api/audit?tool=session_exec&limit=1"), `"client":"mcpops ui"`, `"next"`)
	running := h.JSON[extension.Connections](t, ui.Get("/api/connect")).Running
	assert.Assert(t, len(running) == 1 && running[0].Client == h.ClientName, "%+v", running)

	u.Run("host", "set", h.Local, "--access", "read")
	waitUntilAlone(t, c)
	ui.Expect(403, "POST /api/sessions", open)
}

func TestAPIEndsWithItsCaller(t *testing.T) {
	t.Parallel()
	kill := func(ui *h.UI) error { return ui.Cmd.Process.Kill() }
	for name, c := range map[string]struct {
		command func(plugin string) []string
		end     func(*h.UI) error
	}{
		"signal": {func(p string) []string { return []string{p} }, func(ui *h.UI) error { return ui.Cmd.Process.Signal(syscall.SIGTERM) }},
		"stdout": {func(p string) []string { return []string{p} }, func(ui *h.UI) error { return ui.Stdout.Close() }},
		"parent": {func(p string) []string { return []string{"sh", "-c", `"$0" "$@"; exit`, p} }, kill},
		"docker": {func(string) []string { return nil }, kill},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			box, u := idleBox(t, h.Busybox), shellUser(t)
			ui := u.UI(c.command(u.Plugin)...)
			own := h.JSON[extension.Session](t, ui.Expect(200, "POST /api/sessions", `{"host":"local","container":"`+box.Name+`"}`))
			ui.Expect(200, "POST /api/sessions/"+own.ID+"/run", `{"command":"sleep 300","timeoutMs":0}`)
			eventStream(ui)
			assert.NilError(t, c.end(ui))
			waitUntilAlone(t, box)
			_, err := net.Dial("tcp", strings.TrimPrefix(ui.URL, "http://"))
			assert.ErrorIs(t, err, syscall.ECONNREFUSED)
		})
	}
}

func TestAPIPHP(t *testing.T) {
	t.Parallel()
	c, u := h.Container(t, h.Spec{Image: h.PHPFPM, Cmd: []string{"php-fpm"}}), h.NewUser(t)
	c.WaitLog("ready to handle")
	ui, path := u.UI(), "/api/hosts/local/projects/"+c.Name
	h.Has(t, ui.Get("/api/hosts/local/projects"), `"container":"`+c.Name+`"`)
	pools := h.JSON[extension.PoolList](t, ui.Get(path+"/pools")).Pools
	assert.Assert(t, len(pools) == 1 && pools[0].MaxChildren > 0 && *pools[0].Busy == 0, "%+v", pools)
	h.Has(t, ui.Expect(200, "POST "+path+"/reload", ""), "reloaded PHP-FPM")
	u.Run("host", "set", h.Local, "--access", "read")
	ui.Expect(403, "GET "+path+"/pools", "")
	entries := h.JSON[extension.AuditPage](t, ui.Get("/api/audit")).Entries
	assert.Assert(t, len(entries) == 1 && entries[0].Tool == "php_fpm_reload", "%+v", entries)
}

func TestAPIServers(t *testing.T) {
	t.Parallel()
	u := h.NewUser(t)
	image, secret := u.UseNPM(), "otter-"+"pond-7731"
	ui, path := u.UI(), "/api/servers/demo"
	define := `{"name":"demo","image":"` + image + `","command":["npx","-y","` + h.Everything + `"],"env":["KEY=` + secret + `"]}`
	shown := ui.Expect(200, "POST /api/servers", define)
	ui.Expect(409, "POST /api/servers", define)
	h.Has(t, ui.Get(path+"/tools"), `"known":false`, `"tools":[]`)
	h.Has(t, ui.Stream("POST "+path+"/test")(`"report"`), "demo__echo")

	for _, unchanged := range []string{"KEY", "KEY="} {
		h.Lacks(t, ui.Expect(200, "PATCH "+path, `{"tools":["echo"],"env":["`+unchanged+`"]}`), secret)
	}
	ui.Expect(422, "PATCH "+path, `{"env":["KEY=***REDACTED***"]}`)
	ui.Expect(422, "PATCH "+path, `{"tools":[]}`)
	h.Has(t, u.Read(filepath.Join(filepath.Dir(u.ConfigFile), "secrets.json")), secret)
	h.Has(t, ui.Get(path+"/tools"), `"known":true`, `"withheld"`)

	assistant := u.Serve()
	h.Has(t, assistant.OK("demo__echo", h.Args{"message": "hello"}), "hello")
	h.Eventually(t, "it shows as running", func() bool { return strings.Contains(ui.Get("/api/servers"), `"state":"running"`) })
	ui.Stream("GET " + path + "/logs")(`"ended":true`)
	ui.Expect(204, "POST "+path+"/stop", "")
	h.Lacks(t, shown+ui.Get(path), secret, `"state":"running"`)
	h.Has(t, ui.Expect(200, "PATCH "+path, `{"allTools":true}`), `"tools":[],"allTools":true`)
	ui.Expect(200, "POST "+path+"/disable", "")
	assistant.Fails("demo__echo", h.Args{"message": "hello"})
	ui.Expect(200, "DELETE "+path, "")
	assert.Equal(t, ui.Get("/api/servers"), `{"servers":[]}`+"\n")
}

func TestAPIConnectsToTheInstalledCopy(t *testing.T) {
	t.Parallel()
	u := h.NewUser(t)
	assert.NilError(t, os.Remove(u.Plugin))
	ui := u.UI(h.Binary(t))
	h.Has(t, ui.Get("/api/connect"), `"installed":false`)
	until := eventStream(ui)
	connected := h.JSON[extension.Connected](t, ui.Expect(200, "PUT /api/assistants/cursor", ""))
	until("connect")
	h.Has(t, u.Read(connected.Path), u.Plugin)
	h.Has(t, ui.Get("/api/connect"), `"installed":true,"current":true`, `"connected":true`)
	ui.Expect(200, "DELETE /api/assistants/cursor", "")
	h.Lacks(t, ui.Get("/api/connect"), `"connected":true`)
}
