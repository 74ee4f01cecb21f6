package e2e

import (
	"archive/tar"
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/image"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"gotest.tools/v3/assert"

	h "mcpops/e2e/harness"
)

const idleCommand = `CMD ["sh", "-c", "trap exit TERM; sleep 3600 & wait"]`

// localName is in a registry that is not there. With the containerd store, a bare name would have Docker Hub asked about the image.
func localName(t *testing.T, name string) string {
	return "127.0.0.1:1/" + strings.ToLower(h.Name(t, name))
}

// localImage makes an idle busybox, changed by Dockerfile instructions, that no registry has. With no name, it is untagged.
func localImage(t *testing.T, name string, changes ...string) string {
	t.Helper()
	engine, base := h.Engine(t), h.Container(t, h.Spec{Created: true})
	if name != "" {
		name = localName(t, name)
	}
	made, err := engine.ContainerCommit(t.Context(), base.ID, container.CommitOptions{Reference: name, Changes: append([]string{idleCommand}, changes...)})
	assert.NilError(t, err)
	assert.NilError(t, engine.ContainerRemove(t.Context(), base.ID, container.RemoveOptions{}))
	t.Cleanup(func() { _, _ = engine.ImageRemove(context.Background(), made.ID, image.RemoveOptions{Force: true}) })
	if name == "" {
		return made.ID
	}
	return name
}

// site is a user with full access, and the containers that they run with the CLI.
type site struct {
	*h.User
	t *testing.T
}

func newSite(t *testing.T, endpoint string) site {
	u := h.NewUserOf(t, endpoint)
	u.Write(u.ConfigFile, `{"hosts": {"local": {"access": "full"}}}`)
	return site{u, t}
}

// container runs `docker run -d` or `docker create`, given as words.
func (s site) container(verb, name, words string) string {
	s.t.Helper()
	name = h.Name(s.t, name)
	// An update gives the name to another container, and keeps anonymous volumes by their names.
	s.t.Cleanup(func() {
		for _, c := range s.all() {
			_ = h.Engine(s.t).ContainerRemove(context.Background(), c.ID, container.RemoveOptions{Force: true})
			for _, m := range c.Mounts {
				_ = h.Engine(s.t).VolumeRemove(context.Background(), m.Name, false)
			}
		}
	})
	s.Docker(strings.Fields(fmt.Sprintf("%s --name %s --label %s=%s %s", verb, name, h.Label, h.Prefix(s.t), words))...)
	return name
}

func (s site) network(name string, flags ...string) string {
	name = h.Name(s.t, name)
	s.Docker(append([]string{"network", "create", "--label", h.Label + "=" + h.Prefix(s.t), name}, flags...)...)
	s.t.Cleanup(func() { _ = h.Engine(s.t).NetworkRemove(context.Background(), name) })
	return name
}

func (s site) all() []container.Summary {
	list, err := h.Engine(s.t).ContainerList(context.Background(), container.ListOptions{All: true, Filters: filters.NewArgs(filters.Arg("label", h.Label+"="+h.Prefix(s.t)))})
	assert.NilError(s.t, err)
	return list
}

func (s site) inspect(name string) container.InspectResponse {
	s.t.Helper()
	c, err := h.Engine(s.t).ContainerInspect(s.t.Context(), name)
	assert.NilError(s.t, err)
	return c
}

// asBefore checks that a container is back, alone, with no record of an update left.
func (s site) asBefore(before container.InspectResponse) {
	s.t.Helper()
	now := s.inspect(before.Name[1:])
	assert.Equal(s.t, now.ID+now.State.Status, before.ID+"running")
	assert.Equal(s.t, now.HostConfig.RestartPolicy, before.HostConfig.RestartPolicy)
	assert.Equal(s.t, len(s.all()), 1)
	left, _ := os.ReadDir(filepath.Join(s.DockerConfig, "mcpops", "updates"))
	assert.Equal(s.t, len(left), 0)
}

func updateArgs(name, image string) h.Args {
	return h.Args{"host": h.Local, "container": name, "image": image, "timeoutSeconds": 1}
}

func TestUpdateKeepsSettings(t *testing.T) {
	t.Parallel()
	var created atomic.Value
	s := newSite(t, h.Intercept(t, func(w http.ResponseWriter, r *http.Request, engine http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/containers/create") {
			body, _ := io.ReadAll(r.Body)
			created.Store(string(body))
			r.Body = io.NopCloser(strings.NewReader(string(body)))
		}
		// A newer engine has settings that our types do not.
		rewrite(w, r, engine, strings.HasSuffix(r.URL.Path, "/json"), func(body string) string {
			return strings.Replace(body, `"HostConfig":{`, `"HostConfig":{"Future":9007199254740993,`, 1)
		})
	}))
	v1 := localImage(t, "app:1", "ENV PATH=/bin VERSION=1 GONE=1 PINNED=1", "LABEL version=1 com.docker.compose.project=shop", "WORKDIR /tmp", "EXPOSE 81", "VOLUME /data", "USER 0:1")
	v2 := localImage(t, "app:2", "ENV PATH=/bin VERSION=2 PINNED=2", "LABEL version=2", "WORKDIR /etc", "EXPOSE 82",
		`ENTRYPOINT ["env"]`, `HEALTHCHECK --interval=100ms CMD ["true"]`)
	front, back := s.network("front", "--subnet", "10.213.77.0/24"), s.network("back")
	web := s.container("run -d", "web", fmt.Sprintf("-e PINNED=1 -e MINE=x -l mine=x --restart on-failure:3 --memory 64m -v /cache --mount type=volume,dst=/spool "+
		"-v %s:/named --network %s --ip 10.213.77.9 --network-alias www %s", h.Name(t, "named"), front, v1))
	s.Docker("network", "connect", "--alias", "api", "--link", "db:sql", back, web)
	s.Docker("exec", web, "sh", "-c", "for d in data cache spool named; do echo $d >/$d/f; done")
	before, assistant, args := s.inspect(web), s.Serve(), updateArgs(web, v2)

	args["dryRun"] = true
	h.Has(t, assistant.OK("docker_update", args), "local: would", "built locally")
	s.asBefore(before)
	args["dryRun"], args["timeoutSeconds"] = false, 60
	h.Has(t, assistant.OK("docker_update", args), "local: updated "+web, "built locally", "is healthy", "volumes", "Compose file")

	now := s.inspect(web)
	assert.Equal(t, len(s.all()), 1)
	h.Has(t, created.Load().(string), `"Future":9007199254740993`)
	assert.Equal(t, s.Docker("exec", web, "cat", "/data/f", "/cache/f", "/spool/f", "/named/f"), "data\ncache\nspool\nnamed\n")
	assert.DeepEqual(t, slices.Sorted(slices.Values(now.Config.Env)), []string{"MINE=x", "PATH=/bin", "PINNED=1", "VERSION=2"})
	c, host := now.Config, now.HostConfig
	assert.Equal(t, fmt.Sprintln(c.Labels["version"], c.Labels["mine"], c.Labels["com.docker.compose.project"], c.WorkingDir, c.User, c.Entrypoint, c.ExposedPorts, c.Hostname),
		"2 x shop /etc  [env] map[82/tcp:{}] "+now.ID[:12]+"\n")
	assert.Equal(t, fmt.Sprint(host.RestartPolicy, host.Memory), fmt.Sprint(before.HostConfig.RestartPolicy, before.HostConfig.Memory))
	networks := now.NetworkSettings.Networks
	assert.Equal(t, networks[front].IPAddress, "10.213.77.9")
	names := fmt.Sprint(networks[front].Aliases, networks[back].Aliases, networks[back].Links)
	h.InOrder(t, names, "www", "api", "db:sql")
	h.Lacks(t, names, before.ID[:12])
	// From Engine 28 it is random, which cannot be told from chosen. Before, it follows from the address, which is free again.
	assert.Equal(t, networks[back].MacAddress, before.NetworkSettings.Networks[back].MacAddress)

	h.Has(t, assistant.OK("docker_update", h.Args{"host": h.Local, "container": web}), "nothing was changed")
	assert.Equal(t, s.inspect(web).State.StartedAt, now.State.StartedAt)
}

// rewrite passes a request on and, if wanted, changes the answer.
func rewrite(w http.ResponseWriter, r *http.Request, engine http.Handler, wanted bool, change func(string) string) {
	if !wanted {
		engine.ServeHTTP(w, r)
		return
	}
	answer := httptest.NewRecorder()
	engine.ServeHTTP(answer, r)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(answer.Code)
	_, _ = io.WriteString(w, change(answer.Body.String()))
}

func TestUpdatePullsAndLeavesAStoppedContainerStopped(t *testing.T) {
	t.Parallel()
	s, registry := newSite(t, h.Engine(t).URL), h.Images(t)
	s.Login(registry)
	ref := registry.Push(t, "app:1", "ENV VERSION=1")
	job := s.container("create", "job", "--restart always -v "+h.TempDir(t)+":/host "+ref+" echo mine")
	first := s.inspect(job).Image
	registry.Push(t, "app:1", "ENV VERSION=2")
	assistant := s.Serve()
	h.Has(t, assistant.Fails("docker_update", updateArgs(job, ref+"0")), "cannot pull", "not touched")
	h.Has(t, assistant.OK("docker_update", updateArgs(job, "")), "updated", "stays so")
	now := s.inspect(job)
	h.Has(t, fmt.Sprint(now.State.Status, now.Config.Env, now.Config.Cmd, now.HostConfig.RestartPolicy), "created", "VERSION=2", "[echo mine]", "always")

	// The old image has lost its tag, so the way back is its id.
	s.SSHContext("nas")
	s.Run("host", "set", "nas", "--access", "full")
	h.Has(t, assistant.OK("docker_update", h.Args{"host": "nas", "container": job, "image": first[7:19]}), "nas: updated")
	assert.Equal(t, s.inspect(job).Image, first)
	h.Has(t, assistant.Fails("docker_update", updateArgs(job, localImage(t, ""))), "its own repository")
	h.Has(t, assistant.OK("docker_update", updateArgs(job, ref)), "updated")
}

func TestUpdateRollsBack(t *testing.T) {
	t.Parallel()
	s, good := newSite(t, h.Engine(t).URL), localImage(t, "app:1")
	bad := map[string]string{
		localImage(t, "app:crash", `CMD ["sh", "-c", "echo cannot use $DB_PASSWORD; exit 3"]`):      "cannot use ***REDACTED***",
		localImage(t, "app:sick", `HEALTHCHECK --interval=100ms --retries=1 CMD echo no db; false`): "no db",
		localImage(t, "app:broken", `CMD ["/missing"]`):                                             "/missing",
	}
	slow := localImage(t, "app:slow", `HEALTHCHECK --interval=1h CMD true`)
	web := s.container("run -d", "web", "--network none --restart always -e DB_PASSWORD=plum-Orchard-93 "+good)
	before := s.inspect(web)
	var watching atomic.Bool
	assistant := s.ServeTo(h.Client{Progress: func(p *mcp.ProgressNotificationParams) {
		watching.Store(strings.Contains(p.Message, "health: starting") || watching.Load())
	}})
	for ref, evidence := range bad {
		h.Has(t, assistant.Fails("docker_update", h.Args{"host": h.Local, "container": web, "image": ref}), "local: ", "not updated", "rolled back", evidence)
		s.asBefore(before)
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	watching.Store(false)
	call := &mcp.CallToolParams{Name: "docker_update", Arguments: h.Args{"host": h.Local, "container": web, "image": slow, "timeoutSeconds": 600}}
	call.SetProgressToken("update")
	go func() { _, _ = assistant.CallTool(ctx, call) }()
	h.Eventually(t, "the new container to be watched", watching.Load)
	// Another process neither joins in nor takes the update for dead.
	h.Has(t, s.Fails("call", "docker_update", "host=local", "container="+web), "another call is updating it")
	assert.Equal(t, s.inspect(web).Config.Image, slow)
	cancel()
	h.Eventually(t, "the rollback", func() bool { return strings.Contains(s.Run("audit", "--format", "json"), "cancelled") })
	s.asBefore(before)
}

func TestUpdateRefuses(t *testing.T) {
	t.Parallel()
	s, v1, v2, other := newSite(t, h.Engine(t).URL), localImage(t, "app:1"), localImage(t, "app:2"), localImage(t, "other:1")
	create := func(name, flags string) string { return s.container("create", name, flags+" "+v1) }
	vpn, data, db, privileged := create("vpn", ""), create("data", "-v /data"), create("db", ""), create("privileged", "--privileged")
	create("client", fmt.Sprintf("--network container:%s --volumes-from %s", vpn, s.inspect(data).ID))
	traced := create("traced", "")
	create("tracer", "--pid container:"+traced)
	linker := create("linker", "--link "+db+":sql")
	assistant := s.Serve()
	for name, why := range map[string]string{
		create("rm", "--rm"):                            "--rm",
		create("task", "-l com.docker.swarm.task.id=1"): "swarm",
		create("bind", "-v "+h.TempDir(t)+":/host"):     "its own repository",
		create("device", "--mount type=volume,dst=/host,volume-opt=type=none,volume-opt=o=bind,volume-opt=device="+h.TempDir(t)+",volume-nocopy"): "through the volume",
		privileged: "is privileged",
		vpn:        "network namespace",
		traced:     "pid namespace",
		create("host", "--network "+s.Docker("network", "inspect", "-f", "{{.Id}}", "host")): "shares a namespace",
		data: "takes its volumes",
		db:   "legacy link",
	} {
		id := s.inspect(name).ID
		h.Has(t, assistant.Fails("docker_update", updateArgs(name, other)), why)
		assert.Equal(t, s.inspect(name).ID, id)
	}
	plain := s.container("run -d", "plain", "--network none "+v1)
	h.Has(t, assistant.Fails("docker_update", updateArgs(plain, localImage(t, "app:ours", "LABEL mcpops.server=x"))), "reserved")
	h.Has(t, assistant.Fails("docker_update", updateArgs(plain, foreignImage(t))), "is for s390x")
	s.Docker("pause", plain)
	h.Has(t, assistant.Fails("docker_update", updateArgs(plain, v2)), "is paused")
	s.Docker("unpause", plain)
	gone := localImage(t, "gone:1")
	orphan := s.container("create", "orphan", gone)
	// The containerd store keeps a container's image when it loses its last name.
	s.Docker("rmi", "-f", s.inspect(orphan).Image)
	h.Has(t, assistant.Fails("docker_update", updateArgs(orphan, v2)), "is gone")

	assistant.OK("docker_update", updateArgs(linker, localImage(t, "app:built", "LABEL com.docker.compose.project=shop")))
	assert.Equal(t, s.inspect(linker).Config.Labels["com.docker.compose.project"], "")
	if h.Engine(t).ContainerdStore(t) {
		h.Has(t, assistant.Fails("docker_update", updateArgs(privileged, v2)), "may have been built on the host")
	} else {
		assistant.OK("docker_update", updateArgs(privileged, v2))
	}
	assistant.OK("docker_update", updateArgs(linker, v2))
	assert.DeepEqual(t, s.inspect(linker).HostConfig.Links, []string{"/" + db + ":/" + linker + "/sql"})
	s.Docker("rm", linker)
	assistant.OK("docker_update", updateArgs(db, v2))
}

func TestUpdateGoesOnPastAStuckContainer(t *testing.T) {
	t.Parallel()
	var stuck atomic.Value
	s := newSite(t, h.Intercept(t, func(w http.ResponseWriter, r *http.Request, engine http.Handler) {
		if id, _ := stuck.Load().(string); id != "" && strings.Contains(r.URL.Path, id) {
			<-r.Context().Done()
			return
		}
		engine.ServeHTTP(w, r)
	}))
	v1, v2 := localImage(t, "app:1"), localImage(t, "app:2")
	web, vpn := s.container("create", "web", v1), s.container("create", "vpn", v1)
	hung := s.container("create", "hung", "--network container:"+vpn+" "+v1)
	stuck.Store(s.inspect(hung).ID)
	assistant := s.Serve()
	h.Has(t, assistant.Fails("docker_update", updateArgs(vpn, v2)), hung+" shares the network namespace")
	h.InOrder(t, assistant.OK("docker_update", updateArgs(web, v2)), "updated "+web, "Not checked", hung)
}

// foreignImage loads an empty image for another architecture.
func foreignImage(t *testing.T) string {
	var archive bytes.Buffer
	w, ref := tar.NewWriter(&archive), localName(t, "app:foreign")
	for name, text := range map[string]string{
		"manifest.json": `[{"Config": "config.json", "RepoTags": ["` + ref + `"], "Layers": []}]`,
		"config.json":   `{"architecture": "s390x", "os": "linux", "rootfs": {"type": "layers"}}`,
	} {
		assert.NilError(t, w.WriteHeader(&tar.Header{Name: name, Mode: 0o600, Size: int64(len(text))}))
		_, _ = io.WriteString(w, text)
	}
	assert.NilError(t, w.Close())
	loaded, err := h.Engine(t).ImageLoad(t.Context(), &archive)
	assert.NilError(t, err)
	defer loaded.Body.Close()
	_, _ = io.Copy(io.Discard, loaded.Body)
	t.Cleanup(func() { _, _ = h.Engine(t).ImageRemove(context.Background(), ref, image.RemoveOptions{}) })
	return ref
}

// killedUpdate kills an update once the engine has done the nth of its changes or, for -n, just before.
func killedUpdate(t *testing.T, n int32, changes ...string) (s site, before container.InspectResponse) {
	var victim atomic.Pointer[os.Process]
	var count atomic.Int32
	s = newSite(t, h.Intercept(t, func(w http.ResponseWriter, r *http.Request, engine http.Handler) {
		process := victim.Load()
		if process == nil || r.Method == http.MethodGet || r.Method == http.MethodHead || count.Add(1) != max(n, -n) {
			engine.ServeHTTP(w, r)
			return
		}
		if n > 0 {
			engine.ServeHTTP(httptest.NewRecorder(), r)
		}
		_ = process.Kill()
		<-r.Context().Done()
	}))
	v1, v2 := localImage(t, "app:1"), localImage(t, "app:2", changes...)
	before = s.inspect(s.container("run -d", "web", "--network none --restart always -v /data "+v1))
	assistant := s.Connect(h.Client{}, h.Binary(t), "serve")
	victim.Store(assistant.Process)
	assert.Assert(t, assistant.Call("docker_update", updateArgs(before.Name[1:], v2)).Err != nil, "it was not killed")
	victim.Store(nil)
	_ = assistant.Close()

	// An engine that restarted now would start those with a policy that have run before.
	starting := 0
	for _, c := range s.all() {
		if c.State != "created" && s.inspect(c.ID).HostConfig.RestartPolicy.IsAlways() {
			starting++
		}
	}
	assert.Assert(t, starting <= 1)
	return s, before
}

func TestUpdateSurvivesAKillAtEachStep(t *testing.T) {
	t.Parallel()
	steps := []string{
		"create", "suspend policy", "stop", "set aside", "name", "start",
		"stop new", "remove new", "name back", "restore policy",
	}
	for i, step := range steps {
		t.Run(step, func(t *testing.T) {
			t.Parallel()
			s, before := killedUpdate(t, int32(i+1), `CMD ["false"]`)
			h.Has(t, s.Run("call", "docker_list_containers", "name="+h.Prefix(t)), "an update of "+before.Name[1:]+" was interrupted")
			s.asBefore(before)
			entry := auditLog(t, s.User, "-n", "2")[0]
			assert.Equal(t, entry.Tool+" "+entry.Outcome, "docker_update ok")
		})
	}
	t.Run("remove old", func(t *testing.T) {
		t.Parallel()
		s, before := killedUpdate(t, -7)
		h.Has(t, s.Run("call", "docker_inspect", "container="+before.Name[1:]), `"notes"`, "proved itself")
		assert.Equal(t, len(s.all()), 1)
		now := s.inspect(before.Name[1:])
		assert.Assert(t, now.ID != before.ID && now.State.Running)
		assert.Equal(t, now.Mounts[0].Name, before.Mounts[0].Name)
	})
}

func TestAnInterruptedUpdateWaitsForThePolicy(t *testing.T) {
	t.Parallel()
	s, before := killedUpdate(t, 4)
	web, assistant := before.Name[1:], s.ServeTo(h.Client{Elicit: func(*mcp.ElicitParams) *mcp.ElicitResult { return &mcp.ElicitResult{Action: "accept"} }})
	byHand := "docker rename " + before.ID[:12] + " " + web
	h.Has(t, assistant.OK("docker_update", h.Args{"host": h.Local, "container": web, "dryRun": true}), "would conclude")
	h.Lacks(t, assistant.OK("docker_prune", h.Args{"host": h.Local, "kind": "networks", "dryRun": true}), "rolled back")
	h.Has(t, s.Run("call", "--read-only", "docker_list_containers"), byHand)
	for _, rules := range []string{`"access": "operate"`, `"access": "full", "protect": ["*web"]`, `"access": "full", "confirm": true`} {
		s.Write(s.ConfigFile, `{"hosts": {"local": {`+rules+`}}}`)
		h.Has(t, assistant.Fails("docker_inspect", h.Args{"container": web}), "interrupted", byHand)
		assert.Equal(t, s.inspect(before.ID).State.Status, "exited")
	}
	said := assistant.OK("docker_update", h.Args{"host": h.Local, "container": web})
	h.Has(t, said, "rolled back")
	h.Lacks(t, said, byHand)
	s.asBefore(before)
}
