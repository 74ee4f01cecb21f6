package e2e

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/image"
	"gotest.tools/v3/assert"

	"mcpops/backend/config"
	h "mcpops/e2e/harness"
)

// useCompose gives the user the real Compose plugin.
func useCompose(t *testing.T, u *h.User) {
	installed, _ := exec.Command("docker", "info", "--format", `{{range .ClientInfo.Plugins}}{{if eq .Name "compose"}}{{.Path}}{{end}}{{end}}`).Output()
	program := h.Need(t, cmp.Or(os.Getenv("COMPOSE_PLUGIN"), strings.TrimSpace(string(installed)), "docker-compose"))
	assert.NilError(t, os.Symlink(program, filepath.Join(u.DockerConfig, "cli-plugins", "docker-compose")))
}

// composeFile writes a project whose service web has the given further lines, followed by any top-level ones.
func composeFile(t *testing.T, u *h.User, lines ...string) string {
	return u.Write(h.Name(t, "shop/compose.yaml"), fmt.Sprintf("services:\n  web:\n    image: %s\n    command: [sh, -c, %q]\n    %s\n",
		h.Busybox.Ref(t), idleScript, strings.Join(lines, "\n")))
}

func TestComposeUpAndDown(t *testing.T) {
	t.Parallel()
	u, project, secret := deployer(t), h.Name(t, "shop"), "plum-tractor-"+"violet"
	useCompose(t, u)
	u.Write(project+"/.env", "DB_PASSWORD="+secret+"\n")
	u.Write(project+"/site/index", "hello")
	file := composeFile(t, u, `environment: {DSN: "db ${DB_PASSWORD}", PRICE: "$$HOME"}`, `    volumes: ["./site:/site", "data:/data"]`, "volumes: {data: {}}")
	s, web := u.Serve(), project+"-web-1"
	call := func(action string) h.Args { return h.Args{"host": h.Local, "action": action, "project": project} }

	h.Has(t, s.OK("docker_compose", h.Args{"host": h.Local, "action": "up", "file": file, "dryRun": true}), "dry run", "mounts "+filepath.Dir(file))
	assert.Equal(t, len(deployed(t)), 0)
	h.Has(t, s.OK("docker_compose", h.Args{"host": h.Local, "action": "up", "file": filepath.Dir(file)}), "local: "+project, web+" is up")
	assert.Equal(t, u.Docker("exec", web, "sh", "-c", `echo $DSN $PRICE $(cat /site/index)`), "db "+secret+" $HOME hello\n")

	// The user's own Compose finds nothing to change, and nor do we afterwards.
	id := deployed(t)[0].ID
	u.Docker("compose", "-f", file, "up", "-d")
	h.Has(t, s.OK("docker_compose", call("up")), web+" is unchanged")
	assert.Equal(t, deployed(t)[0].ID, id)
	model := s.OK("docker_compose", call("config"))
	h.Has(t, model, `"host":"local"`, "db ***REDACTED***")
	h.Lacks(t, model+u.Run("audit", "--format", "json"), secret)

	u.Run("host", "set", h.Local, "--protect", id[:12])
	h.Has(t, s.Fails("docker_compose", call("up")), "protected")
	h.Has(t, s.Fails("docker_compose", call("down")), "protected")
	u.Run("host", "set", h.Local, "--protect-rm", id[:12])
	namesake := u.Write("other/"+project+"/compose.yaml", "services: {web: {image: other}}")
	h.Has(t, s.Fails("docker_compose", h.Args{"host": h.Local, "action": "up", "file": namesake}), "came from")

	h.Has(t, s.OK("docker_compose", h.Args{"host": h.Local, "action": "config", "file": "~/" + project}), "web")
	h.Has(t, s.Fails("docker_compose", h.Args{"host": h.Local, "action": "config", "file": "~/gone"}), "there is no", "user's machine")
	h.Has(t, s.Fails("docker_compose", h.Args{"host": h.Local, "action": "config", "file": project}), "must be an absolute path")

	h.Has(t, s.OK("docker_compose", call("down")), "removed 1 of 1")
	assert.Equal(t, len(deployed(t)), 0)
	u.Docker("volume", "inspect", project+"_data")
}

func TestComposeRespectsWhatIsDeployed(t *testing.T) {
	t.Parallel()
	u, project := deployer(t), h.Name(t, "shop")
	useCompose(t, u)
	write := func(ports string) string {
		return composeFile(t, u, "ports: "+ports, "    environment: [REGION]", "    volumes: [/cache]", "    depends_on: [db]",
			fmt.Sprintf("  db: {image: '%s', command: [sh, -c, %q], cap_add: [NET_ADMIN], labels: {mcpops.protect: 'true'}}", h.Busybox.Ref(t), idleScript))
	}
	file, extra := write("['80']"), u.Write(project+"/prod.yaml", "services: {web: {environment: {MODE: prod}}}")
	u.Write(project+"/.env", "REGION=north\n")
	u.Docker("compose", "-f", file, "-f", extra, "up", "-d")
	db := func() string { return u.Docker("inspect", "-f", "{{.Id}} {{.State.StartedAt}}", project+"-db-1") }
	s, before, args := u.Serve(), db(), h.Args{"host": h.Local, "action": "up", "project": project}

	h.Has(t, s.OK("docker_compose", args), "web-1 is unchanged", "db-1 is protected", "Open on every address: web 80.")
	h.Has(t, s.Fails("docker_compose", h.Args{"host": h.Local, "action": "up", "file": file}), "prod.yaml, and would lose")
	h.Has(t, s.Fails("docker_compose", h.Args{"host": h.Local, "action": "up", "project": project, "services": "db"}), "refused", "protected")
	u.Write(project+"/.env", "")
	h.Has(t, s.Fails("docker_compose", args), "would lose its value of environment.REGION")

	u.Write(project+"/.env", "REGION=north\n")
	write("['80', '81', '0.0.0.0::82']")
	u.Write(extra, "services: {web: {environment: {MODE: prod}}}\nnetworks: {default: {labels: {changed: 'yes'}}}")
	h.Has(t, s.OK("docker_compose", args), "web-1 is up", "On 127.0.0.1 only", "address: web 81.", "Open on every address: web 80, web 82.")
	h.Has(t, u.Docker("port", project+"-web-1"), "80/tcp -> 0.0.0.0:", "81/tcp -> 127.0.0.1:", "82/tcp -> 0.0.0.0:")
	assert.Equal(t, db(), before)

	u.Docker("rm", "-f", project+"-db-1")
	args["action"], args["dryRun"] = "down", true
	h.Has(t, s.OK("docker_compose", args), "/cache of", "anonymous volume", "binds its ports to 127.0.0.1")
}

func TestComposePutsNoDefaultInPlaceOfAValue(t *testing.T) {
	t.Parallel()
	u, project, image := deployer(t), h.Name(t, "shop"), temporaryImage(t, "app")
	useCompose(t, u)
	u.Docker("tag", h.Busybox.Ref(t), image)
	write := func(mode string) string {
		return u.Write(project+"/compose.yaml", fmt.Sprintf(`
x-who: &who {user: "${ID:-}"}
services:
  db:
    <<: *who
    extends: {file: base.yaml, service: app}
    command: [sh, -c, %q, "${ARG:-a}"]
    env_file: db.env
    environment: ["DB_PASSWORD=${PASSWORD:-changeme}", "MODE=%s", "SAME=${SAME:-1}", "PRICE=$${PRICE:-%[2]s}", "TIER=${TIER}", "URL=${SCHEME:-pg}://%[2]s"]
    labels: ["site=${SITE:+www}", "routers.${ROUTE:-app}.rule=any"]
    secrets: [login]
    mem_limit: ${MEMORY:-64m}
    ports: ["${ADDRESS:-127.0.0.1}::80"]
    volumes: ["${DATA:-./data}:/data", "cache:/cache:${ACCESS:-rw}"]
secrets: {login: {file: "${LOGIN:-./db.env}"}}
volumes: {cache: {name: "%s${CACHE:-cache}"}}`, idleScript, mode, h.Prefix(t)))
	}
	file := write("first")
	u.Write(project+"/base.yaml", `services: {app: {image: "${IMAGE:-`+h.Busybox.Ref(t)+`}"}}`)
	u.Write(project+"/db.env", "REGION=${AREA:-north}\n")
	u.Write(project+"/real/data/rows", "")
	values := []string{
		"IMAGE=" + image, "ARG=b", "ID=2", "AREA=south", "PASSWORD=plum-tractor", "SITE=1", "ADDRESS=127.0.0.2",
		"DATA=./real/data", "CACHE=warm", "LEVEL=gold", "ROUTE=shop", "ACCESS=ro", "LOGIN=./base.yaml",
	}
	dotenv := func(values []string) {
		u.Write(project+"/.env", strings.Join(values, "\r\n")+"\r\nTIER=${LEVEL:-free}\r\n")
	}
	dotenv(nil)
	shell := u.For(t)
	shell.Env = slices.Concat(u.Env, values)
	shell.Docker("compose", "-f", file, "up", "-d")
	s, id, args := u.Serve(), deployed(t)[0].ID, h.Args{"host": h.Local, "action": "up", "project": project}

	for i, value := range values {
		name, _, _ := strings.Cut(value, "=")
		// An empty value is as good as none.
		dotenv(slices.Replace(slices.Clone(values), i, i+1, []string{"", name + "="}[i%2]))
		refusal := s.Fails("docker_compose", args)
		h.Has(t, refusal, "db-1 would lose", "since "+name+" has no value", ".env")
		h.Lacks(t, refusal, "plum-tractor", "REDACTED")
	}
	assert.Equal(t, deployed(t)[0].ID, id)

	// A default that the container already has stands in the way of no other change.
	dotenv(values)
	write("second")
	h.Has(t, s.OK("docker_compose", args), "db-1 is up")
	assert.Equal(t, u.Docker("exec", project+"-db-1", "sh", "-c", "echo $MODE $DB_PASSWORD"), "second plum-tractor\n")
	h.Has(t, u.Docker("inspect", "-f", "{{.Mounts}}", project+"-db-1"), "/real/data /data", "warm")
}

func TestComposeFindsAFoldersFilesAsComposeDoes(t *testing.T) {
	t.Parallel()
	u := h.NewUser(t)
	u.Write(u.ConfigFile, `{"hosts": {"local": {"access": "full"}}}`)
	useCompose(t, u)
	for _, name := range []string{"compose.yaml", "compose.override.yaml", "compose.override.yml", "prod.yaml", "sub/prod.yaml", "../outer.yaml"} {
		u.Write("shop/"+name, "services: {web: {image: 'from/"+filepath.Base(name)+"', hostname: '${DB_PASSWORD-}'}}")
	}
	s, args := u.Serve(), h.Args{"host": h.Local, "action": "config", "file": filepath.Join(u.Home, "shop")}
	for env, want := range map[string]string{
		"#COMPOSE_FILE=prod.yaml": `"from/compose.override.yml"`,
		"\ufeffSTAGE=prod\r\nexport COMPOSE_FILE=\"compose.yaml;${STAGE}.yaml\" # live\r\nCOMPOSE_PATH_SEPARATOR=;\r\n": `"from/prod.yaml"`,
		"COMPOSE_FILE=compose.yaml:../outer.yaml": "outside the project's folder",
		"COMPOSE_FILE=sub/prod.yaml":              "give that file",
		`DB_PASSWORD='plum-tractor$violet'`:       `"hostname":"***REDACTED***"`,
		`DB_PASSWORD: plum-tractor-violet`:        `"hostname":"***REDACTED***"`,
		`DB_PASSWORD="plum-tractor #violet"`:      `"hostname":"***REDACTED***"`,
	} {
		u.Write("shop/.env", env)
		h.Has(t, s.Call("docker_compose", args).Text, want)
	}
}

func TestComposeFailsWhenAnUnchangedServiceIsUnwell(t *testing.T) {
	t.Parallel()
	u := deployer(t)
	useCompose(t, u)
	file := composeFile(t, u, "network_mode: none", "    healthcheck: {test: 'false', interval: 100ms, retries: 1}")
	s, args := u.Serve(), h.Args{"host": h.Local, "action": "up", "file": file}
	h.Has(t, s.Fails("docker_compose", args), "is unhealthy")
	h.Has(t, s.Fails("docker_compose", args), "not well", "is unchanged")
}

func TestComposeRefusesAnImageWithOurLabels(t *testing.T) {
	t.Parallel()
	u := deployer(t)
	useCompose(t, u)
	file := u.Write(h.Name(t, "shop/compose.yaml"), "services: {web: {network_mode: none, image: '"+localImage(t, "app:1", "LABEL mcpops.server=x")+"'}}")
	h.Has(t, u.Serve().Fails("docker_compose", h.Args{"host": h.Local, "action": "up", "file": file}), "mcpops.server, which is reserved")
	assert.Equal(t, len(deployed(t)), 0)
}

func TestComposeOverSSH(t *testing.T) {
	t.Parallel()
	u, registry, built := deployer(t), h.Images(t), h.Name(t, "built")
	useCompose(t, u)
	u.Login(registry)
	u.SSHContext("nas")
	u.Run("host", "set", "nas", "--access", "full")
	s, ref := u.Serve(), registry.Push(t, "app:1")
	args := h.Args{"host": "nas", "action": "up", "file": composeFile(t, u, `volumes: ["./site:/site"]`)}
	h.Has(t, s.Fails("docker_compose", args), "refused", "allowBinds")

	u.Write(h.Name(t, "shop/Dockerfile"), "FROM "+h.Busybox.Ref(t)+"\nCOPY Dockerfile /\n")
	t.Cleanup(func() { _, _ = h.Engine(t).ImageRemove(context.Background(), built, image.RemoveOptions{Force: true}) })
	composeFile(t, u, "network_mode: none",
		"  job: {image: '"+ref+"', network_mode: none, command: [sh, -c, 'echo no table; exit 4']}",
		"  made: {image: "+built+", build: ., profiles: [tools]}")
	args["action"] = "pull"
	args["services"] = "job"
	h.Has(t, s.OK("docker_compose", args), "nas: ", ref+" is now")
	args["action"] = "up"
	h.Has(t, s.Fails("docker_compose", args), "exited with code 4", "no table")
	assert.Equal(t, len(deployed(t)), 1)
	args["action"], args["services"] = "build", "made"
	h.Has(t, s.OK("docker_compose", args), built+" is now")
}

func TestComposeEndsWithTheServer(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("reads /proc")
	}
	u := deployer(t)
	useCompose(t, u)
	temp := h.TempDir(t)
	u.Env = append(u.Env, "TMPDIR="+temp)
	file := composeFile(t, u, "network_mode: none",
		"  after: {image: '"+h.Busybox.Ref(t)+"', network_mode: none, depends_on: {web: {condition: service_completed_successfully}}}")
	composing := func() bool {
		processes, _ := filepath.Glob("/proc/*/cmdline")
		return slices.ContainsFunc(processes, func(path string) bool {
			line, _ := os.ReadFile(path)
			return strings.Contains(string(line), filepath.Dir(file))
		})
	}
	s := u.Connect(h.Client{}, u.Plugin, "mcpops", "serve")
	go s.Call("docker_compose", h.Args{"host": h.Local, "action": "up", "file": file})
	h.Eventually(t, "web to run", func() bool {
		return slices.ContainsFunc(deployed(t), func(c container.Summary) bool { return c.State == "running" })
	})
	assert.Assert(t, composing())
	assert.NilError(t, s.Process.Kill())
	h.Eventually(t, "Compose to end", func() bool { return !composing() })

	left, _ := filepath.Glob(filepath.Join(temp, "mcpops-compose*", "*"))
	assert.Equal(t, len(left), 1)
	assert.NilError(t, os.Chtimes(left[0], time.Time{}, time.Now().Add(-time.Hour)))
	u.Run("call", "docker_compose", "host=local", "action=down", "file="+file)
	left, _ = filepath.Glob(filepath.Join(temp, "mcpops-compose*"))
	assert.Equal(t, len(left), 0)
}

func TestComposeRefusesWaysOut(t *testing.T) {
	t.Parallel()
	u := deployer(t)
	u.Env = append(u.Env, "OURS=plum-tractor")
	s, args := u.Serve(), h.Args{"host": h.Local, "action": "up", "dryRun": true, "file": composeFile(t, u)}
	if u.Exec("docker", "compose", "version").Code != 0 {
		h.Has(t, s.Fails("docker_compose", args), "Compose plugin", "install")
	}
	useCompose(t, u)
	u.Write("private.env", "OUTER=plum-tractor\n")
	u.Write("outer.yaml", "services: {base: {image: plum-tractor}}")
	u.Write(h.Name(t, "shop/sub/inner.yaml"), "services: {inner: {image: x, env_file: ../../private.env}}")
	assert.NilError(t, os.Symlink(u.Home, filepath.Join(u.Home, h.Name(t, "shop/link"))))
	const folder = "outside the project's folder"
	for lines, why := range map[string]string{
		"privileged: true": "web.privileged", "use_api_socket: true": "use_api_socket", "provider: {type: x}": "provider",
		"post_start: [{command: id, privileged: true}]": "privileged hook", "network_mode: host": "network namespace",
		"networks: [n]\nnetworks: {n: {external: true, name: host}}": "network namespace", "labels: {mcpops.server: x}": "reserved",
		"volumes: ['..:/x']": "allowBinds", "volumes: ['./link:/x']": "is a link",
		"volumes: ['vol:/x']\nvolumes: {vol: {driver_opts: {type: none, o: bind, device: " + u.Home + "}}}": "allowBinds",
		"secrets: [s]\nsecrets: {s: {file: ../private.env}}":                                                "allowBinds",
		"build: ..": folder, "build: {context: ., dockerfile: link/private.env}": folder, "build: {context: ., entitlements: [network.host]}": "entitlements",
		"env_file: ../private.env": folder, "env_file: [{path: link/private.env}]": folder, "<<: {label_file: [../private.env]}": folder,
		"env_file: ${HOME}/private.env": "plain path", "extends: {file: ../outer.yaml, service: base}": folder,
		"\ninclude: [sub/inner.yaml]": folder, "\ninclude: ['oci://registry.invalid/x']": "plain path", "\n---\ninclude: [{path: [../outer.yaml]}]": folder,
		"build: {context: ., tags: ['localhost/mcpops-npm:1']}": "hosted MCP servers", "build: {context: ., tags: ['docker.io/library/" + config.DefaultImage + "']}": "hosted MCP servers",
		"env_file: &loop [*loop]": "contains itself", "hostname: ${OURS}": "no value for OURS",
	} {
		composeFile(t, u, lines)
		result := s.Call("docker_compose", args)
		assert.Check(t, result.IsError && strings.Contains(result.Text, why), "%s: %s", lines, result.Text)
		h.Lacks(t, result.Text, "plum-tractor")
	}
	composeFile(t, u, "build: {context: ., args: {VERSION: '${OURS}'}}")
	args["action"] = "build"
	h.Has(t, s.Fails("docker_compose", args), "no value for OURS")
	composeFile(t, u, "environment: [OURS]")
	args["action"] = "config"
	h.Lacks(t, s.OK("docker_compose", args), "plum-tractor")
	args["file"] = filepath.Join(u.Home, "outer.yaml")
	h.Has(t, s.Fails("docker_compose", args), "would expose")
}
