package e2e

import (
	"context"
	"fmt"
	"net"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/network"
	"github.com/docker/docker/api/types/volume"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"gotest.tools/v3/assert"

	h "mcpops/e2e/harness"
)

const idleScript = "trap exit TERM; sleep 600 & wait"

// deployer is a user with full access. Whatever has the test's prefix in its name is removed at the end.
func deployer(t *testing.T) *h.User {
	u, engine, ctx := h.NewUser(t), h.Engine(t), context.Background()
	u.Write(u.ConfigFile, `{"hosts": {"local": {"access": "full"}}}`)
	t.Cleanup(func() {
		named := filters.NewArgs(filters.Arg("name", h.Prefix(t)))
		for _, c := range deployed(t) {
			_ = engine.ContainerRemove(ctx, c.ID, container.RemoveOptions{Force: true, RemoveVolumes: true})
		}
		volumes, _ := engine.VolumeList(ctx, volume.ListOptions{Filters: named})
		for _, v := range volumes.Volumes {
			_ = engine.VolumeRemove(ctx, v.Name, true)
		}
		networks, _ := engine.NetworkList(ctx, network.ListOptions{Filters: named})
		for _, n := range networks {
			_ = engine.NetworkRemove(ctx, n.ID)
		}
	})
	return u
}

func deployed(t *testing.T) []container.Summary {
	list, err := h.Engine(t).ContainerList(context.Background(), container.ListOptions{All: true, Filters: filters.NewArgs(filters.Arg("name", h.Prefix(t)))})
	assert.NilError(t, err)
	return list
}

func runArgs(t *testing.T, name, script string, options ...string) h.Args {
	return h.Args{"host": h.Local, "image": h.Busybox.Ref(t), "name": h.Name(t, name), "command": []string{"sh", "-c", script}, "options": options}
}

func TestRunSaysWhatHappened(t *testing.T) {
	t.Parallel()
	u, secret := deployer(t), "plum-tractor-"+"violet"
	s := u.Serve()

	web := runArgs(t, "web", idleScript, "--memory 64m", "--restart", "unless-stopped", "--ulimit=nofile=512", "--stop-timeout=3", "--group-add=7")
	web["ports"], web["volumes"] = []string{"80", "0.0.0.0::81"}, []string{h.Name(t, "data") + ":/data:ro"}
	h.InOrder(t, s.OK("docker_run", web), "local: "+h.Name(t, "web"), "is up", "0.0.0.0:", "->81/tcp", "127.0.0.1:", "->80/tcp")
	assert.Equal(t, u.Docker("inspect", "-f", "{{.HostConfig.Memory}} {{.HostConfig.RestartPolicy.Name}} {{(index .Mounts 0).RW}}", h.Name(t, "web")), "67108864 unless-stopped false\n")
	assert.Equal(t, u.Docker("inspect", "-f", "{{(index .HostConfig.Ulimits 0).Soft}} {{.Config.StopTimeout}} {{.HostConfig.GroupAdd}}", h.Name(t, "web")), "512 3 [7]\n")
	h.Has(t, s.Fails("docker_run", web), "exists")
	for _, item := range []string{"-e A=1 -e B=2", "--user=1 --init", `-e A="b c"`, "--health-cmd true --health-retries 1"} {
		h.Has(t, s.Fails("docker_run", runArgs(t, "line", "true", item, "-e DB_PASSWORD=two "+secret)), "item 1 of options")
	}

	h.Has(t, s.OK("docker_run", runArgs(t, "well", idleScript, "--net=none", "--health-cmd=true", "--health-interval=100ms")), "is healthy")
	h.Has(t, s.Fails("docker_run", runArgs(t, "ill", idleScript, "--net=none", "--health-cmd=echo no db; false", "--health-interval=100ms", "--health-retries=1")), "is unhealthy", "no db")

	crash := runArgs(t, "crash", `echo "cannot use $DB_PASSWORD or $API_TOKEN"; exit 3`, "--net=none", "--rm", "-e API_TOKEN=x"+secret)
	crash["env"] = []string{"DB_PASSWORD=" + secret}
	said := s.Fails("docker_run", crash)
	h.Has(t, said, "exited with code 3", "removed", "cannot use ***REDACTED*** or ***REDACTED***")
	h.Lacks(t, said+u.Run("audit", "--format", "json"), secret)

	broken := runArgs(t, "broken", "", "--net=none", "--entrypoint=/missing")
	h.Has(t, s.Fails("docker_run", broken), "no container is left", "/missing")
	joined := runArgs(t, "joined", "")
	joined["command"] = "sleep 100"
	h.Has(t, s.Fails("docker_run", joined), `left: exec: "sleep 100"`, "one item to each argument")
	assert.Equal(t, len(deployed(t)), 3)
}

func TestRunRefusesWaysOut(t *testing.T) {
	t.Parallel()
	u, allowed, outside := deployer(t), h.TempDir(t), h.TempDir(t)
	assert.NilError(t, os.Symlink(outside, filepath.Join(allowed, "link")))
	assert.NilError(t, os.Mkdir(filepath.Join(allowed, "engine"), 0o700))
	socket, err := net.Listen("unix", filepath.Join(allowed, "engine", "docker.sock"))
	assert.NilError(t, err)
	defer socket.Close()
	u.Run("host", "set", h.Local, "--allow-bind", allowed+"/", "--allow-bind", u.Home, "--protect", "*-db")
	h.Has(t, u.Run("host", "ls"), "binds in "+allowed)
	h.Has(t, u.Fails("host", "set", h.Local, "--allow-bind", "/"), "as good as root")

	with := func(name string, edit func(*container.HostConfig)) string {
		return h.Container(t, h.Spec{Name: name, Created: true, Edit: func(_ *container.Config, c *container.HostConfig) { edit(c) }}).Name
	}
	db := with("db", func(c *container.HostConfig) { c.Binds = []string{h.Name(t, "rows") + ":/a", allowed + "/db:/b"} })
	admin := with("admin", func(c *container.HostConfig) { c.Privileged, c.Binds = true, []string{h.Name(t, "keys") + ":/a"} })
	files := with("files", func(c *container.HostConfig) { c.Binds = []string{outside + ":/a", allowed + "/site:/b"} })
	disguised := strings.TrimSpace(u.Docker("volume", "create", "-o", "type=none", "-o", "o=bind", "-o", "device="+outside, h.Name(t, "disguised")))
	hostNetwork := strings.TrimSpace(u.Docker("network", "inspect", "-f", "{{.Id}}", "host"))

	s := u.Serve()
	for option, why := range map[string]string{
		"--privileged": "not allowed", "--cap-add=SYS_ADMIN": "not allowed", "--device=/dev/null": "not allowed", "--env-file=x": "not allowed",
		"--pid=host": "pid namespace", "--userns=host": "user namespace", "--network=host": "network namespace", "--net=" + hostNetwork[:12]: "network namespace",
		"--security-opt=seccomp=unconfined": "security option", "--log-driver=syslog": "log driver",
		"--label=mcpops.server=x": "reserved", "-l com.docker.compose.project=x": "reserved", "--name=" + h.Name(t, "new-db"): "protected",
		"-v " + outside + ":/x": "--allow-bind " + outside, "-v " + allowed + "x:/x": "outside", "-v /" + outside + "/.:/x": "outside",
		"-v " + allowed + "/../x:/x": "without ~ or ..", "-v " + allowed + "/link/new:/x": "is a link", "-v " + allowed + "/a:/x:rshared": "mount option",
		"-v " + allowed + "/engine:/x": "docker.sock", "-v " + allowed + "/engine/docker.sock:/x": "not allowed", "-v " + u.Home + ":/x": "would expose",
		"-v " + allowed + "/db:/x": "protected", "-v " + allowed + "/site/inner:/x": "swap the other",
		"--mount=type=bind,src=" + outside + ",dst=/x":                                       "outside",
		"--mount=dst=/x,volume-opt=type=none,volume-opt=o=bind,volume-opt=device=" + outside: "outside",
		"--mount=dst=/x,volume-opt=type=ext4,volume-opt=device=/dev/null":                    "not allowed",
		"-v " + disguised + ":/x": "outside", "-v " + h.Name(t, "rows") + ":/x": "protected", "-v " + h.Name(t, "keys") + ":/x": "privileged",
		"--volumes-from=" + db: "protected", "--volumes-from=" + files + ":ro": "outside", "--pid=container:" + files: "outside",
		"--network=container:" + db: "protected", "--ipc=container:" + admin: "privileged",
	} {
		args := runArgs(t, "new", "true", option)
		args["dryRun"] = true
		result := s.Call("docker_run", args)
		assert.Check(t, result.IsError && strings.Contains(result.Text, "refused") && strings.Contains(result.Text, why), "%s: %s", option, result.Text)
	}
	h.Has(t, s.Fails("docker_run", runArgs(t, "new", "true", "--privileged")), "refused")
	h.Has(t, s.Fails("docker_run", runArgs(t, "new", "true", "-e", "HOME")), "no value")
	h.Has(t, s.Fails("docker_run", runArgs(t, "new", "true", "--memroy=1g")), "not supported", "memory")
	assert.Equal(t, len(deployed(t)), 3)

	u.Write(filepath.Join(allowed, "data", "note"), "from the host")
	h.Has(t, s.OK("docker_run", runArgs(t, "new", "cat /x/note", "--rm", "--net=none", "-v "+allowed+"//data:/x")), "exited with code 0", "from the host")
}

func TestRunLooksForLinksOnARemoteHost(t *testing.T) {
	t.Parallel()
	u, allowed := deployer(t), h.TempDir(t)
	assert.NilError(t, os.Symlink(h.TempDir(t), filepath.Join(allowed, "link")))
	u.Write(filepath.Join(allowed, "data", "note"), "from the host")
	u.Context("nas", h.TLS(t).Endpoint())
	u.Run("host", "set", "nas", "--access", "full", "--allow-bind", allowed)
	s := u.Serve()
	args := runArgs(t, "app", "cat /x/note", "--rm", "--net=none")
	args["host"], args["volumes"] = "nas", allowed+"/link:/x"
	h.Has(t, s.Fails("docker_run", args), "refused", "is a link")
	args["volumes"] = allowed + "/data:/x"
	h.Has(t, s.OK("docker_run", args), "nas: ", "from the host")

	u.Docker("context", "update", "nas", "--docker", "host=tcp://127.0.0.1:1")
	h.Lacks(t, u.Run("host", "ls"), allowed)
}

func TestALookForLinksIsNotFooledOrStranded(t *testing.T) {
	t.Parallel()
	u, allowed, engine := deployer(t), h.TempDir(t), h.Engine(t)
	assert.NilError(t, os.Symlink(h.TempDir(t), filepath.Join(allowed, "link")))
	proxy := &httputil.ReverseProxy{Transport: engine.Transport(), Rewrite: func(r *httputil.ProxyRequest) {
		r.Out.URL.Scheme, r.Out.URL.Host = "http", "docker"
		// As a prune would.
		if r.In.URL.Query().Get("path") == "/folder/link" {
			assert.Check(t, engine.ContainerRemove(t.Context(), path.Base(path.Dir(r.In.URL.Path)), container.RemoveOptions{}))
		}
	}}
	remote := httptest.NewServer(proxy)
	t.Cleanup(remote.Close)
	u.Context("nas", "tcp://"+remote.Listener.Addr().String())
	u.Run("host", "set", "nas", "--access", "full", "--allow-bind", allowed)

	left := func(age time.Duration) string {
		name := fmt.Sprintf("mcpops-browse-%d-%sx", time.Now().Add(-age).Unix(), h.Prefix(t))
		t.Cleanup(func() {
			u.Exec("docker", "rm", name)
			u.Exec("docker", "rmi", name)
		})
		u.Docker("tag", h.Busybox.Ref(t), name)
		u.Docker("create", "--name", name, "--label", h.Label, name, "true")
		return name
	}
	stranded, inUse := left(time.Hour), left(time.Second)

	args := runArgs(t, "app", "true", "--rm", "--net=none")
	args["host"], args["volumes"] = "nas", allowed+"/link:/x"
	h.Has(t, u.Serve().Fails("docker_run", args), "removed meanwhile")
	for _, kind := range []string{"container", "image"} {
		h.Eventually(t, "the stranded "+kind+" to go", func() bool { return u.Exec("docker", kind, "inspect", stranded).Code != 0 })
		u.Docker(kind, "inspect", inUse)
	}
}

func TestRunAsksFirst(t *testing.T) {
	t.Parallel()
	u, questions := deployer(t), make(chan string, 9)
	u.Run("host", "set", h.Local, "--confirm")
	s := u.ServeTo(h.Client{Elicit: func(p *mcp.ElicitParams) *mcp.ElicitResult {
		questions <- p.Message
		return &mcp.ElicitResult{Action: "decline"}
	}})
	args := runArgs(t, "app", "echo hi", "-e", "DB_PASSWORD=plum tractor")
	args["dryRun"] = true
	h.Has(t, s.OK("docker_run", args), "local: dry run", `sh -c "echo hi"`)
	assert.Equal(t, len(questions), 0)
	args["dryRun"] = false
	h.Has(t, s.Fails("docker_run", args), "declined")
	question := <-questions
	h.Has(t, question, "On local", `sh -c "echo hi"`)
	h.Lacks(t, question, "tractor")
	assert.Equal(t, len(deployed(t)), 0)
}
