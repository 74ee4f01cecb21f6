package e2e

import (
	"context"
	"crypto/rand"
	_ "embed" // for the stubborn server
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"gotest.tools/v3/assert"

	h "mcpops/e2e/harness"
)

//go:embed testdata/stubborn.cjs
var stubbornServer string

// addStubborn defines a server that ignores both the end of its input and SIGTERM.
func addStubborn(u *h.User, name string, flags ...string) {
	u.Run(slices.Concat([]string{"server", "add", name, "--image", u.UseNode()}, flags, []string{"--", "node", "-e", stubbornServer})...)
}

func evalIn(s *h.Session, server, js string) string { return s.OK(server+"__do", h.Args{"js": js}) }

func TestSandboxConfinesAndCleansUp(t *testing.T) {
	t.Parallel()
	u := h.NewUser(t)
	addStubborn(u, "box")
	s := u.Serve()
	assert.Equal(t, evalIn(s, "box", "++count"), "1")
	assert.Equal(t, evalIn(s, "box", "++count"), "2")
	status := evalIn(s, "box", `require("fs").readFileSync("/proc/self/status", "utf8")`)
	h.Has(t, status, "CapBnd:\t0000000000000000", "NoNewPrivs:\t1", "PPid:\t1\n")

	hosted := u.Hosted()
	assert.Equal(t, len(hosted), 1)
	c, err := h.Engine(t).ContainerInspect(t.Context(), hosted[0].ID)
	assert.NilError(t, err)
	limits := c.HostConfig
	assert.DeepEqual(t, []int64{limits.Memory, limits.NanoCPUs, *limits.PidsLimit}, []int64{1 << 30, 1e9, 256})
	assert.Equal(t, limits.LogConfig.Type, "none")
	assert.Equal(t, len(c.Mounts), 0)

	assert.NilError(t, s.Close())
	waitNoneHosted(t, u)
}

func TestAServerKeepsItsDataInAVolume(t *testing.T) {
	t.Parallel()
	u, data := h.NewUser(t), h.Name(t, "data")
	t.Cleanup(func() { assert.Check(t, h.Engine(t).VolumeRemove(context.Background(), data, true)) })
	addStubborn(u, "box", "-u", "1000:1000", "-v", data+":/var/lib/box:z")
	s := u.Serve()
	evalIn(s, "box", `require("fs").writeFileSync("/var/lib/box/note", "kept")`)
	assert.NilError(t, s.Close())
	waitNoneHosted(t, u)

	s = u.Serve()
	listed := s.OK("docker_list_resources", h.Args{"kind": "volumes", "name": data})
	h.Has(t, listed, "server box")
	h.Lacks(t, listed, "unused")
	assert.Equal(t, evalIn(s, "box", `require("fs").readFileSync("/var/lib/box/note", "utf8")`), "kept")
	assert.NilError(t, s.Close())
	waitNoneHosted(t, u)

	mistyped := filepath.Join(u.Home, "nodocs")
	u.Run("server", "update", "box", "-v", mistyped+":/docs:ro")
	h.Has(t, u.Fails("server", "test", "box"), "does not exist", mistyped)
	assert.NilError(t, os.Mkdir(mistyped, 0o755))
	s = u.Serve()
	h.Has(t, evalIn(s, "box", `require("fs").readFileSync("/proc/mounts", "utf8").match(/ .docs .*/)[0]`), " ro,")
}

func TestSandboxLeavesNothingAfterKill(t *testing.T) {
	t.Parallel()
	u := h.NewUser(t)
	u.SSHContext("nas")
	tls := h.TLS(t)
	u.Context("tls", tls.URL+",ca="+tls.CA+",cert="+tls.Cert+",key="+tls.Key)
	var servers []string
	for _, host := range []string{h.Local, "nas", "tls"} {
		u.Run("host", "set", host, "--access", "read")
		addStubborn(u, host+"-stdio", "--host", host)
		addStubborn(u, host+"-http", "--host", host, "--transport", "http", "--network", "none")
		servers = append(servers, host+"-stdio", host+"-http")
	}
	s := u.Connect(h.Client{}, u.Plugin, "serve")
	for _, server := range servers {
		assert.Equal(t, evalIn(s, server, "6 * 7"), "42")
	}
	assert.Equal(t, len(u.Hosted()), len(servers))
	for _, c := range u.Hosted() {
		assert.Equal(t, len(c.Ports), 0)
		h.Eventually(t, "the watchdog", func() bool { return strings.Contains(u.Docker("top", c.ID), "trap") })
	}
	assert.NilError(t, s.Process.Kill())
	waitNoneHosted(t, u)
}

func TestSandboxSaysHowAServerEnded(t *testing.T) {
	t.Parallel()
	u, secret := h.NewUser(t), rand.Text()
	addStubborn(u, "box", "-e", "API_TOKEN="+secret, "--memory", "64m")
	s := u.Serve()
	failure := s.Fails("box__do", h.Args{"js": `console.error("refused " + process.env.API_TOKEN); process.exit(3)`})
	h.Has(t, failure, "exited with code 3", "refused")
	h.Has(t, u.Run("server", "ls"), "exited (3)")
	waitNoneHosted(t, u)
	log := u.Run("server", "logs", "box")
	h.Has(t, log, "refused")
	h.Lacks(t, failure+log, secret)
	assert.NilError(t, filepath.WalkDir(filepath.Join(filepath.Dir(u.ConfigFile), "sandbox"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			data, _ := os.ReadFile(path)
			h.Lacks(t, string(data), secret)
		}
		return err
	}))

	h.Has(t, u.Serve().Fails("box__do", h.Args{"js": `for (const all = []; ; ) all.push(Buffer.alloc(1e7, 1))`}), "code 137", "out of memory", "64m")

	evalIn(u.Serve(), "box", "1")
	u.Run("server", "stop", "box")
	assert.Equal(t, len(u.Hosted()), 0)
	h.Has(t, u.Run("server", "ls"), "not running")
}

func TestSandboxKeepsRunning(t *testing.T) {
	t.Parallel()
	u := h.NewUser(t)
	u.Env = append(u.Env, "BOX_TOKEN="+rand.Text())
	addStubborn(u, "box", "--transport", "http", "--keep-running", "-e", "TOKEN=${env:BOX_TOKEN}")
	sessions := []*h.Session{u.Serve(), u.Serve()}
	var group sync.WaitGroup
	for _, s := range sessions {
		group.Go(func() {
			res := s.Call("box__do", h.Args{"js": `console.log("call", ++count)`})
			assert.Check(t, !res.IsError, res.Text)
			_ = s.Close()
		})
	}
	group.Wait()
	u.Run("server", "prune")
	assert.Equal(t, u.Run("server", "logs", "box", "--tail", "1"), "call 2\n")
	assert.Equal(t, evalIn(u.Serve(), "box", "count"), "2")

	u.Env = append(u.Env, "BOX_TOKEN="+rand.Text())
	s := u.Serve()
	assert.Equal(t, evalIn(s, "box", "count"), "0", "a rotated token replaces the container")
	assert.Equal(t, len(u.Hosted()), 1)

	h.Has(t, s.Fails("box__do", h.Args{"js": `console.error("farewell"); process.exit(4)`}), "code 4", "farewell")
	h.Has(t, u.Run("server", "ls"), "exited (4)")
}

func TestSandboxMasksWhatOnlyTheContainerHas(t *testing.T) {
	t.Parallel()
	u, password, login := h.NewBareUser(t), rand.Text(), hostedToken("a")
	u.Write(".docker/config.json", `{"proxies": {"default": {"httpProxy": "http://ann:`+password+`@proxy.invalid:3128"}}}`)
	u.Context(h.Local, h.Socket(t).URL)
	u.Docker("context", "use", h.Local)
	addStubborn(u, "box", "--transport", "http", "--keep-running", "-e", "LOGIN=${file:"+u.Write("login", login)+"}")
	s := u.Serve()
	got := evalIn(s, "box", `console.log("as", process.env.LOGIN), process.env.HTTP_PROXY`)
	assert.Equal(t, got, "http://ann:***REDACTED***@proxy.invalid:3128")
	assert.NilError(t, s.Close())

	u.Write("login", hostedToken("b"))
	assert.Equal(t, u.Run("server", "logs", "box"), "as ***REDACTED***\n")
	u.Run("server", "update", "box", "--network", "none")
	h.Has(t, u.Run("server", "prune"), "its server has changed")
}

func TestSandboxNoticesASilentHost(t *testing.T) {
	t.Parallel()
	u, link := h.NewUser(t), h.Socket(t)
	u.Context("far", link.URL)
	u.Run("host", "set", "far", "--access", "read", "--timeout", "3")
	addStubborn(u, "box", "--host", "far")
	s := u.Serve()
	evalIn(s, "box", "1")
	link.Silence()
	h.Has(t, s.Fails("box__do", h.Args{"js": "1"}), "not repeated", "no answer")
	link.Restore()
	h.Eventually(t, "the server to start again", func() bool { return s.Call("box__do", h.Args{"js": "6 * 7"}).Text == "42" })
}

func TestSandboxSweep(t *testing.T) {
	t.Parallel()
	u, other := h.NewUser(t), h.NewUser(t)
	unused := h.Socket(t)
	u.Context("unused", unused.URL)
	u.Run("host", "set", "unused", "--access", "read")
	dialled := unused.Accepted()
	addStubborn(other, "kept", "--transport", "http", "--keep-running")
	other.Run("server", "test", "kept")
	addStubborn(u, "kept", "--transport", "http", "--keep-running")
	addStubborn(u, "live")
	// With no shell on its PATH, it has no watchdog.
	u.Run("server", "add", "orphan", "--image", u.UseNode(), "-e", "PATH=/usr/local/bin", "--", "node", "-e", stubbornServer)

	live, killed := u.Serve(), u.Connect(h.Client{}, u.Plugin, "serve")
	evalIn(live, "live", "++count")
	evalIn(killed, "orphan", "1")
	u.Run("server", "test", "kept")
	assert.NilError(t, killed.Process.Kill())
	_ = killed.Wait()
	var kept map[string]string
	for _, c := range u.Hosted() {
		if c.Labels["mcpops.server"] == "kept" {
			kept = c.Labels
		}
	}
	lookalike := h.Container(t, h.Spec{Labels: map[string]string{"mcpops.owner": kept["mcpops.owner"], "mcpops.server": "gone"}})

	var pruned string
	h.Eventually(t, "the orphan to be swept", func() bool {
		pruned += u.Run("server", "prune")
		return strings.Contains(pruned, "its process has ended")
	})
	h.Has(t, pruned, "mcpops-orphan-")
	h.Lacks(t, pruned, "kept")
	assert.Equal(t, evalIn(live, "live", "++count"), "2")
	assert.NilError(t, live.Close())
	h.Eventually(t, "one container to be left", func() bool { return len(u.Hosted()) == 1 })

	u.Write(u.ConfigFile, `{"servers": {`)
	u.Fails("server", "prune")
	assert.NilError(t, os.Remove(u.ConfigFile))
	u.Run("server", "prune")
	assert.Equal(t, len(u.Hosted()), 1)

	u.Write(u.ConfigFile, `{"hosts": {"unused": {"access": "read"}}}`)
	u.Serve()
	waitNoneHosted(t, u)
	assert.Equal(t, len(other.Hosted()), 1)
	assert.Equal(t, lookalike.Status(), "running")
	assert.Equal(t, unused.Accepted(), dialled)
}

func TestSandboxRefusesAHostThatIsOff(t *testing.T) {
	t.Parallel()
	u, link := h.NewUser(t), h.Socket(t)
	u.Context("spare", link.URL)
	u.Write(u.ConfigFile, `{"hosts": {"spare": {"access": "off"}}, "servers": {"box": {"host": "spare", "command": ["node"]}}}`)
	h.Has(t, u.Fails("server", "test", "box"), "host spare is off", "host set spare --access read")
	assert.Equal(t, link.Accepted(), 0)
}

func TestSandboxRelays(t *testing.T) {
	t.Parallel()
	t.Run("by bash", func(t *testing.T) {
		t.Parallel()
		u := h.NewUser(t)
		u.UseNode()
		const server = `<?php header("Content-Type: application/json"); $call = json_decode(file_get_contents("php://input"));
			if (!isset($call->id)) { http_response_code(202); exit; }
			echo json_encode(["jsonrpc" => "2.0", "id" => $call->id, "result" => ["protocolVersion" => "2025-06-18",
				"capabilities" => ["tools" => (object)[]], "tools" => [["name" => "from_php", "inputSchema" => ["type" => "object"]]]]]);`
		u.Run("server", "add", "box", "--image", h.PHPFPM.Ref(t), "--transport", "http", "--",
			"sh", "-c", `printf %s "$0" >/tmp/server.php; exec php -S 127.0.0.1:8080 /tmp/server.php`, server)
		h.Has(t, u.Run("server", "test", "box"), "from_php")
	})
	t.Run("by a sidecar", func(t *testing.T) {
		t.Parallel()
		node := h.Node.Ref(t)
		u := h.NewUserOf(t, h.Intercept(t, func(w http.ResponseWriter, r *http.Request, engine http.Handler) {
			r.URL.Path = strings.Replace(r.URL.Path, "/images/node:20-slim/", "/images/"+node+"/", 1)
			engine.ServeHTTP(w, r)
		}))
		addStubborn(u, "box", "--transport", "http", "-e", "PATH=/usr/local/bin")
		s := u.Serve()
		assert.Equal(t, evalIn(s, "box", "6 * 7"), "42")
		assert.Equal(t, len(u.Hosted()), 2)
		assert.NilError(t, s.Close())
		waitNoneHosted(t, u)
	})
}
