package e2e

import (
	"cmp"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"gotest.tools/v3/assert"

	"mcpops/backend/tools"
	h "mcpops/e2e/harness"
)

//go:embed testdata/blabber.cjs
var blabberScript string

// leakScene is a user's containers, files and hosted servers, with secrets in all of them.
type leakScene struct {
	*detector
	u *h.User
	s *h.Session

	// app is an unhealthy PHP project, crashed has exited, and broken cannot start.
	app, crashed, broken *h.Instance
	// given is a secret that only a call's arguments hold. inURL has one so long that any clip cuts it.
	given, inURL string
}

// ribbon is shell that prints a variable so often, and so close together, that any clip of the line cuts one.
const ribbon = `printf 'ERROR refused '; for i in $(seq 70); do printf '%s ' "$DB_PASSWORD"; done; echo`

func TestNoSecretLeaks(t *testing.T) {
	t.Parallel()
	sc := plant(t)
	// The search finds what is there, whole or cut.
	for _, text := range []string{sc.u.Run("call", "--no-redact", "docker_get_logs", "container="+sc.app.Name), sc.given[:fragment]} {
		kind, _ := sc.find(text)
		assert.Check(t, kind != "", text)
	}

	sc.callEveryTool()
	sc.giveSecretsAsArguments()
	sc.hostServers()
	sc.requestEveryRoute()
	sc.runEveryCommand()

	sc.look("stderr", sc.s.Stderr())
	sc.lookAtFiles(sc.u)
	for _, surface := range []string{"question", "progress", "file audit.jsonl", "file blab.jsonl", "file blab.log"} {
		assert.Check(t, strings.Contains(sc.saw(surface), masked), "%s showed no mask", surface)
	}
}

func plant(t *testing.T) *leakScene {
	d := &detector{t: t, kinds: map[string]string{}, seen: map[string]string{}}
	secret := func(kind string) string { return d.secret(kind, 36) }
	sc := &leakScene{detector: d, u: deployer(t), given: secret("given"), inURL: "postgres://app:" + d.secret("long", 330) + "@db/shop"}
	encode, key := base64.RawURLEncoding.EncodeToString, "RSA PRIVATE"+" KEY-----"
	env := []string{
		"DB_PASSWORD=" + secret("name"),
		"DATABASE_URL=mysql://app:" + secret("url") + "@db/shop",
		"SHAPES=gh" + "p_" + secret("token") + " " + encode([]byte(`{"alg":"HS256"}`)) + "." + encode([]byte(`{"sub":"ada"}`)) + "." + secret("jwt"),
		"BUNDLE=-----BEGIN " + key + "\n" + d.secret("private key", 64) + "\n-----END " + key,
	}
	labels := map[string]string{"deploy.secret": secret("label")}
	// The log has each secret bare, and two that nothing else knows.
	logged := fmt.Sprintf(`echo "using %s %s %s %s"; echo "$SHAPES"; echo "$BUNDLE"; echo '{"client_secret":"%s"}'; echo "Authorization: Bearer %s" >&2; %s`,
		secret("url"), secret("label"), secret("flag"), secret("check"), secret("field"), secret("header"), ribbon)
	check := func(c *container.Config, _ *container.HostConfig) {
		c.Healthcheck = &container.HealthConfig{Test: []string{"CMD", "sh", "-c", ribbon + "; false", "check", "--password=" + secret("check")}, Interval: time.Second, Retries: 1}
	}
	command := func(script string) []string {
		return []string{"sh", "-c", script, "app", "--api-token", secret("flag")}
	}
	files := fmt.Sprintf(`echo 'MAIL_PASSWORD="%[1]s"' >.env; echo "smtp %[1]s $DB_PASSWORD" >app.log; (%s) >>app.log; `, secret("dotenv"), ribbon)
	// The script comes in a variable, encoded, so that the record holds only what the test means it to.
	setup := "SETUP=" + base64.StdEncoding.EncodeToString([]byte(files+logged+"\n"+fpmConf("www", "9000", "env[PLAIN]="+secret("pool"))))
	sc.app = h.Container(t, h.Spec{
		Name: "php-fpm", Project: "shop", Image: h.PHPFPM, Env: append(env, setup), Labels: labels, Edit: check,
		Cmd: command(`echo "$SETUP" | base64 -d | sh; exec php-fpm -F -O -y /tmp/www.conf`),
	})
	sc.crashed = h.Container(t, h.Spec{Name: "worker", Project: "shop", Env: env, Labels: labels, Cmd: command(ribbon + "; exit 1"), Exits: true})
	sc.broken = h.Container(t, h.Spec{Name: "broken", Env: env, Cmd: []string{strings.Repeat(secret("name")+" ", 6)}, Created: true})
	sc.app.WaitLog("ready to handle connections")
	h.Eventually(t, "a failed health check", func() bool { return sc.app.Inspect().State.Health.Status == container.Unhealthy })
	sc.u.Docker("exec", sc.app.Name, "true", secret("name"), "--password="+secret("exec"))
	sc.u.Docker("volume", "create", "--label", "secret="+secret("label"), "-o", "type=tmpfs", "-o", "device=tmpfs", "-o", "o=password="+secret("volume"), h.Name(t, "data"))

	useCompose(t, sc.u)
	sc.u.Env = append(sc.u.Env, "ELSEWHERE="+secret("reference"))
	sc.setBudget(32 << 10)
	sc.s = sc.u.ServeTo(h.Client{
		Progress: func(p *mcp.ProgressNotificationParams) { d.look("progress", p.Message) },
		Elicit: func(p *mcp.ElicitParams) *mcp.ElicitResult {
			d.look("question", p.Message)
			return &mcp.ElicitResult{Action: "accept"}
		},
	})
	return sc
}

func (sc *leakScene) setBudget(bytes int) {
	sc.u.Write(sc.u.ConfigFile, fmt.Sprintf(`{"maxOutputBytes": %d, "hosts": {"local": {"access": "full", "confirm": true}}}`, bytes))
}

func (sc *leakScene) call(tool string, args h.Args, want ...string) string {
	sc.t.Helper()
	return sc.look(tool, sc.s.Call(tool, args).Text, want...)
}

func (sc *leakScene) callEveryTool() {
	t, shop, image := sc.t, h.Name(sc.t, "shop"), h.Busybox.Ref(sc.t)
	on := func(c *h.Instance, more h.Args) h.Args {
		args := h.Args{"container": c.Name}
		maps.Copy(args, more)
		return args
	}
	sc.call("docker_start", on(sc.broken, nil), masked)
	sc.call("docker_restart", on(sc.broken, nil), masked)
	sc.call("docker_list_hosts", nil, h.Local)
	sc.call("docker_list_containers", h.Args{"name": h.Prefix(t)}, sc.broken.Name)
	sc.call("docker_stats", on(sc.app, nil), sc.app.Name)
	sc.call("docker_events", on(sc.app, nil))
	sc.call("list_projects_container", nil, sc.app.Name)
	sc.call("docker_get_logs", h.Args{"grep": "^using "}, masked)
	sc.call("docker_get_logs", on(sc.app, h.Args{"grep": sc.secret("name", 36)[:fragment-1]}), "0 of")
	sc.call("docker_list_resources", h.Args{"kind": "volumes", "name": h.Prefix(t)}, h.Name(t, "data"))
	sc.call("docker_prune", h.Args{"kind": "containers", "dryRun": true})
	sc.call("php_fpm_status", on(sc.app, nil), "www")

	id := h.JSON[terminal](t, sc.call("create_terminal_session", h.Args{"containerId": sc.app.Name, "env": "API_KEY=" + sc.given})).SessionID
	for _, budget := range []int{1 << 10, 32 << 10} {
		sc.setBudget(budget)
		shown := masked
		if budget == 1<<10 {
			shown = "" // The cut may come first.
		}
		for _, c := range []*h.Instance{sc.app, sc.crashed, sc.broken} {
			sc.call("docker_inspect", on(c, nil), shown)
			sc.call("docker_inspect", on(c, h.Args{"full": true}), shown)
			sc.call("docker_diagnose", on(c, nil), shown)
		}
		sc.call("docker_diagnose", h.Args{"project": shop}, shown)
		sc.call("docker_get_logs", h.Args{"project": shop}, shown)
		sc.call("docker_get_logs", on(sc.app, h.Args{"group": true}), shown)
		sc.call("docker_wait", on(sc.app, h.Args{"until": "healthy"}), shown)
		sc.call("docker_wait", on(sc.app, h.Args{"until": "log", "pattern": "refused"}), shown)
		sc.call("docker_wait", on(sc.crashed, h.Args{"until": "log", "pattern": "ready"}), "code 1")
		for _, offset := range []int{0, 12, 500} {
			sc.call("docker_read_file", on(sc.app, h.Args{"path": "app.log", "offset": offset}), masked)
		}
		sc.call("docker_read_file", on(sc.app, h.Args{"path": ".env"}), masked)
		sc.call("docker_exec", on(sc.app, h.Args{"command": []string{"sh", "-c", "env; cat app.log"}, "env": "API_KEY=" + sc.given}), masked)
		sc.call("session_exec", h.Args{"sessionId": id, "command": "echo $API_KEY; env; cat .env app.log"}, masked)
	}
	typed := sc.secret("typed", 36)
	prompt := sc.call("session_exec", h.Args{"sessionId": id, "command": `printf 'Password: '; read -r p; echo "got $p"`, "tty": true, "timeoutMs": 50})
	h.Eventually(t, "the prompt", func() bool {
		prompt += sc.call("session_continue", h.Args{"sessionId": id, "timeoutMs": 20})
		return strings.Count(prompt, `"output":"Password:`) > 0
	})
	sc.call("session_continue", h.Args{"sessionId": id, "input": typed}, "got "+masked)
	sc.call("session_exec", h.Args{"sessionId": id, "command": "sleep 600 # " + sc.given, "timeoutMs": 0})
	sc.call("list_sessions", nil, masked)
	sc.run("session ls", nil, masked)
	sc.run("session logs", []string{id}, masked)
	sc.call("close_session", h.Args{"sessionId": id}, id)

	run := h.Args{
		"image": image, "name": h.Name(t, "run"), "network": "none", "env": "DB_PASSWORD=" + sc.given, "dryRun": true,
		"command": []string{"sh", "-c", ribbon + "; echo " + sc.given + " " + sc.secret("option", 36) + "; exit 1"},
		"options": []string{"-e", "API_KEY=" + sc.secret("option", 36), "--label=token=" + sc.secret("label", 36), "--health-cmd", "check --password " + sc.secret("check", 36)},
	}
	sc.call("docker_run", run, masked)
	run["dryRun"] = false
	sc.call("docker_run", run, masked)
	run["options"] = append([]string{"--privileged"}, run["options"].([]string)...)
	sc.call("docker_run", run, "refused")
	run["host"] = "nowhere"
	sc.call("docker_run", run, "no host")
	sc.call("docker_pull", h.Args{"image": image, "dryRun": true}, image)

	inFile, inDotenv := sc.secret("compose file", 36), sc.secret("compose dotenv", 36)
	sc.u.Write("planted/.env", "COMPOSE_PROJECT_NAME="+h.Name(t, "stack")+"\nDB_PASSWORD="+inDotenv)
	for _, step := range []struct{ action, line string }{
		{"config", ""},
		{"up", "ports: ['${DB_PASSWORD}']"},
		{"up", "user: '${DB_PASSWORD}'"},
		{"up", "labels: {note: '" + inFile + "'}"},
	} {
		file := sc.u.Write("planted/compose.yaml", fmt.Sprintf(
			"services:\n  web:\n    image: %s\n    network_mode: none\n    command: [sh, -c, 'echo ERROR $$API_KEY ${DB_PASSWORD}; exit 1']\n    environment: {API_KEY: %s}\n    %s\n",
			image, inFile, step.line))
		sc.call("docker_compose", h.Args{"action": step.action, "file": file}, masked)
	}

	// The PHP image has the same shell, so the new container fails as loudly.
	old := h.Container(t, h.Spec{Name: "old", Env: []string{"DB_PASSWORD=" + sc.secret("name", 36)}, Script: "if [ -d /var/www/html ]; then " + ribbon + "; exit 1; fi"})
	sc.call("docker_update", on(old, h.Args{"image": old.Inspect().Image, "dryRun": true}), old.Name)
	sc.call("docker_update", on(old, h.Args{"image": sc.app.Inspect().Image}), masked)
	sc.call("docker_stop", on(old, nil), old.Name)
	sc.call("docker_rm", on(old, nil), old.Name)

	sc.u.Docker("exec", sc.app.Name, "sh", "-c", `for i in $(seq 9); do printf %s "$DB_PASSWORD$DB_PASSWORD$DB_PASSWORD$DB_PASSWORD"; done >>/tmp/www.conf; echo =1 >>/tmp/www.conf`)
	sc.call("php_fpm_reload", on(sc.app, nil), masked)
	sc.call("mcp_list_servers", nil)

	for _, tool := range tools.Inventory() {
		assert.Check(t, sc.saw(tool.Name) != "", "call %s in this test", tool.Name)
	}
}

// giveSecretsAsArguments puts a secret where it does not belong, in each argument of each tool, for the errors that quote it.
func (sc *leakScene) giveSecretsAsArguments() {
	// Each call is refused or fails by itself, or is a dry run.
	usual := h.Args{
		"container": sc.crashed.Name, "containerId": sc.crashed.Name, "sessionId": "none", "command": "true", "path": "/none",
		"image": h.Busybox.Ref(sc.t), "kind": "networks", "action": "config", "until": "exited",
	}
	for _, tool := range tools.Inventory() {
		base := h.Args{}
		for _, p := range tool.Parameters {
			if p.Required {
				base[p.Name] = usual[p.Name]
			} else if p.Name == "dryRun" {
				base[p.Name] = true
			}
		}
		for _, p := range append([]tools.Parameter{{Name: "host"}, {Name: sc.inURL}}, tool.Parameters...) {
			args := maps.Clone(base)
			args[p.Name] = sc.inURL
			sc.look(fmt.Sprintf("%s with a secret as %.14s", tool.Name, p.Name), sc.s.Call(tool.Name, args).Text)
		}
	}
	sc.call("docker_inspect", h.Args{"container": sc.inURL}, masked)
}

func (sc *leakScene) hostServers() {
	t, image := sc.t, sc.u.UseNode()
	file := sc.u.Write("planted/token", sc.secret("file reference", 36)+"\n")
	variables := []string{"--image", image, "--network", "none", "-e", "SERVICE_TOKEN=" + sc.secret("stored", 36), "-e", "FILED=${file:" + file + "}", "-e", "REFERRED_KEY=${env:ELSEWHERE}"}
	sc.run("server add", append(append([]string{"blab"}, variables...), "--", "node", "-e", blabberScript), "blab")
	sc.run("server add", append(append([]string{"crash"}, variables...), "--", "node", "-e", blabberScript, "crash"), "crash")
	rude := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ ID int }
		_ = json.NewDecoder(r.Body).Decode(&request)
		said := strings.Repeat(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")+" ", 99)
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(h.Args{"jsonrpc": "2.0", "id": request.ID, "error": h.Args{"code": -32000, "message": said}})
	}))
	t.Cleanup(rude.Close)
	sc.run("server add", []string{"rude", "--url", rude.URL, "--header", "Authorization: Bearer " + sc.secret("hosted header", 36)}, "rude")

	sc.u.Run("server", "inspect", "blab", "crash", "rude")
	waitForTool(t, sc.s, "blab__say")
	sc.look("tools/list", asJSON(t, sc.s.Tools()), masked)
	for _, tool := range []string{"say", "fail", "refuse", "ask"} {
		result, err := sc.s.CallTool(t.Context(), &mcp.CallToolParams{
			Meta: mcp.Meta{"progressToken": tool}, Name: "blab__" + tool, Arguments: h.Args{"note": sc.secret("stored", 36), "password": sc.given},
		})
		remote, _ := errors.AsType[*jsonrpc.Error](err)
		sc.look("blab__"+tool, asJSON(t, []any{result, remote}), masked)
	}
	prompts, _ := sc.s.ListPrompts(t.Context(), nil)
	sc.look("prompts/list", asJSON(t, prompts), masked)
	prompt, _ := sc.s.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "blab__tell"})
	sc.look("prompts/get", asJSON(t, prompt), masked)
	resources, _ := sc.s.ListResources(t.Context(), nil)
	sc.look("resources/list", asJSON(t, resources), masked)
	resource, _ := sc.s.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "hosted://blab/note://a"})
	sc.look("resources/read", asJSON(t, resource), masked)

	for _, c := range sc.u.Hosted() {
		if c.Labels["mcpops.server"] == "blab" {
			sc.call("docker_inspect", h.Args{"container": c.ID, "full": true}, "mcpops.server")
			sc.call("docker_diagnose", h.Args{"container": c.ID})
			sc.call("docker_get_logs", h.Args{"container": c.ID}, "docker mcpops server logs blab")
		}
	}
	sc.call("blab__die", nil, masked)
	sc.call("crash__say", nil, masked)
	sc.call("rude__say", nil, masked)
	sc.call("mcp_list_servers", nil, masked)
	sc.lookAtFiles(sc.u)
}

func (sc *leakScene) requestEveryRoute() {
	t, ui := sc.t, sc.u.UI()
	var id string
	fill := func(route string) string {
		return strings.NewReplacer(":host", h.Local, ":container", sc.app.Name, ":id", id, ":name", "blab", ":client", "cursor", ":file", "icon.svg").Replace(route)
	}
	request := func(route string, body any, want ...string) string {
		t.Helper()
		_, header, response := ui.Send(fill(route), asJSON(t, body))
		data, err := io.ReadAll(response)
		assert.NilError(t, err)
		sc.look(route, fmt.Sprint(header))
		return sc.look(route, string(data), want...)
	}
	id = h.JSON[terminal](t, request("POST /api/sessions", h.Args{"host": h.Local, "container": sc.app.Name})).SessionID
	request("POST /api/sessions/:id/run", h.Args{"command": "env; cat .env app.log"}, masked)
	request("POST /api/sessions/:id/run", h.Args{"command": "API_KEY=" + sc.given + " sleep 600", "timeoutMs": 0})
	request("POST /api/sessions/:id/continue", h.Args{"timeoutMs": 0}, "running")
	request("GET /api/sessions", nil, masked)
	_, _, transcript := ui.Send(fill("GET /api/sessions/:id/transcript"), "")
	request("POST /api/sessions/:id/interrupt", nil)
	request("DELETE /api/sessions/:id", nil)
	data, _ := io.ReadAll(transcript)
	sc.look("GET /api/sessions/:id/transcript", string(data), masked)
	sc.look("GET /api/events", ui.Stream("GET /api/events")("topic"))

	request("GET /api/hosts/:host/projects", nil, sc.app.Name)
	request("GET /api/hosts/:host/projects/:container/pools", nil, "www")
	request("POST /api/hosts/:host/projects/:container/reload", nil, masked)
	request("POST /api/servers", h.Args{"name": "more", "url": sc.inURL}, "message")
	request("POST /api/servers", h.Args{"name": "more", "command": []string{"node", "--token=" + sc.given}}, "message")
	request("POST /api/servers", h.Args{"name": "more", "url": "http://127.0.0.1:1", "headers": []string{"Bearer " + sc.given}}, "message")
	request("PATCH /api/servers/:name", h.Args{"env": []string{"OTHER_TOKEN=" + sc.given}}, "OTHER_TOKEN")
	request("GET /api/servers", nil, "SERVICE_TOKEN")
	request("GET /api/servers/:name", nil, "SERVICE_TOKEN")
	for _, route := range []string{"POST /api/servers/:name/test", "GET /api/servers/:name/tools", "GET /api/servers/:name/logs", "GET /api/audit"} {
		request(route, nil, masked)
	}
	sc.u.Write(".cursor/mcp.json", "{}")
	for _, route := range []string{
		"POST /api/servers/:name/stop", "POST /api/servers/:name/disable", "POST /api/servers/:name/enable",
		"GET /api/hosts", "PATCH /api/hosts/:host", "POST /api/hosts/:host/test", "POST /api/hosts/:host/reset",
		"POST /api/plugin", "PUT /api/assistants/:client", "GET /api/connect", "DELETE /api/assistants/:client",
		"POST /handoff", "GET /", "GET /assets/*", "GET /:file",
	} {
		request(route, h.Args{})
	}
	sc.look("DELETE /api/servers/:name", ui.Expect(http.StatusOK, "DELETE /api/servers/rude", ""))
	stderr := sc.look("stderr of ui", ui.Stop())
	h.Lacks(t, stderr, ui.Token)

	source, err := os.ReadFile("../extension/site.go")
	assert.NilError(t, err)
	routes := regexp.MustCompile(`(api)?\.([A-Z]+)\("(/.*?)"`).FindAllStringSubmatch(string(source), -1)
	assert.Check(t, len(routes) > 30, "the routes have moved")
	for _, r := range routes {
		route := r[2] + " " + strings.TrimSuffix("/"+r[1], "/") + r[3]
		assert.Check(t, sc.saw(route) != "", "request %s in this test", route)
	}
}

// run runs a command, whatever its exit code.
func (sc *leakScene) run(command string, args []string, want ...string) {
	sc.t.Helper()
	out := sc.u.Exec(sc.u.Plugin, append(strings.Fields(command), args...)...)
	sc.look("command "+command, cmp.Or(out.Stdout+out.Stderr, "\n"), want...)
}

func (sc *leakScene) runEveryCommand() {
	client := sc.u.Write("planted/client.json", asJSON(sc.t, h.Args{"mcpServers": h.Args{
		"taken":  h.Args{"url": "http://127.0.0.1:1", "headers": h.Args{"X-Api-Key": sc.given}},
		"inargs": h.Args{"command": "npx", "args": []string{"-y", "server", sc.inURL}},
		"other":  h.Args{"command": "TOKEN=" + sc.given + " uvx"},
	}}))
	damaged := sc.u.Write("planted/damaged.json", `{"mcpServers": {"a": {"env": {"TOKEN": `+sc.given+`}}}}`)
	variables := sc.u.Write("planted/variables", "GOOD_TOKEN="+sc.given+"\nBAD TOKEN="+sc.given)
	for _, step := range []struct{ command, args, want string }{
		{"call", "docker_inspect container=" + sc.app.Name, masked},
		{"call", "blab__fail", masked},
		{"server test", "blab", "say"},
		{"server test", "crash", masked},
		{"server logs", "blab", masked},
		{"server import", client, "taken"},
		{"server import", damaged, "line 1"},
		{"server add", "more --url " + sc.inURL, ""},
		{"server add", "more -- node --token=" + sc.given, ""},
		{"server update", "blab --env-file " + variables, ""},
		{"server update", "blab --env-rm OTHER_TOKEN=" + sc.given, ""},
		{"server update", "taken --header Bearer=" + sc.given, ""},
		{"server inspect", "blab taken", "SERVICE_TOKEN"},
		{"server ls", "--format json", "taken"},
		{"server stop", "blab", ""},
		{"server disable", "blab", ""},
		{"server enable", "taken", ""},
		{"server prune", "", ""},
		{"audit", "-n 1000", masked},
		{"audit", "-n 1000 --format json", masked},
		{"doctor", "", h.Local},
		{"host set", "local --confirm", ""},
		{"host ls", "--format json", h.Local},
		{"host reset", "local", ""},
		{"session close", "none", "none"},
		{"connect", "cursor", "cursor"},
		{"disconnect", "cursor", ""},
		{"serve", "--config " + damaged, "line 1"},
		{"ui", "--no-open --json --config", "--config"},
		{"version", "", h.Version},
		{"install", "", ""},
	} {
		sc.run(step.command, strings.Fields(step.args), step.want)
	}
	commands := commandsOf(sc.u)
	sc.lookAtFiles(sc.u)
	sc.run("server rm", []string{"blab", "crash", "taken"})
	sc.run("uninstall", nil)
	assert.Check(sc.t, len(commands) > 25, commands)
	for _, command := range commands {
		assert.Check(sc.t, sc.saw("command "+command) != "", "run %s in this test", command)
	}
}
