package e2e

import (
	"archive/tar"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/docker/docker/api/types/build"
	"github.com/docker/go-units"
	"gotest.tools/v3/assert"

	h "mcpops/e2e/harness"
)

// ownSite shows a user only what carries the test's prefix, so that a prune can reach nothing else.
func ownSite(t *testing.T) site {
	prefix := h.Prefix(t)
	own := func(list json.RawMessage) json.RawMessage {
		var items []json.RawMessage
		_ = json.Unmarshal(list, &items) // What is no list shows as an empty one.
		list, _ = json.Marshal(slices.DeleteFunc(items, func(item json.RawMessage) bool { return !bytes.Contains(item, []byte(prefix)) }))
		return list
	}
	return newSite(t, h.Intercept(t, func(w http.ResponseWriter, r *http.Request, engine http.Handler) {
		_, route, _ := strings.Cut(r.URL.Path[1:], "/")
		query := r.URL.Query()
		broad := path.Base(route) == "prune" && !strings.Contains(query.Get("filters"), `"id"`)
		if broad || r.Method == http.MethodDelete && (query.Has("force") || query.Has("v") || strings.HasPrefix(route, "volumes")) {
			t.Errorf("a prune sent %s %s", r.Method, r.URL)
			w.WriteHeader(http.StatusForbidden)
			return
		}
		rewrite(w, r, engine, slices.Contains([]string{"containers/json", "images/json", "networks", "system/df"}, route), func(body string) string {
			var usage map[string]json.RawMessage
			if json.Unmarshal([]byte(body), &usage) != nil {
				return string(own([]byte(body)))
			}
			if usage["BuildCache"] == nil {
				return body
			}
			usage["BuildCache"] = own(usage["BuildCache"])
			changed, _ := json.Marshal(usage)
			return string(changed)
		})
	}))
}

// prune runs in a process of its own.
func (s site) prune(args ...string) string {
	s.t.Helper()
	return s.Run(append([]string{"call", "docker_prune", "host=local"}, args...)...)
}

func planIn(text string) string { return strings.TrimSpace(text[strings.LastIndex(text, "plan="):]) }

func TestPruneContainers(t *testing.T) {
	t.Parallel()
	s, busybox := ownSite(t), h.Busybox.Ref(t)
	create := func(name, flags string) string {
		return s.container("create", name, "--network none "+flags+" "+busybox+" true")
	}
	old := s.container("run", "old", "--network none -v /data "+busybox+" dd if=/dev/zero of=/file bs=1000 count=2000")
	volume := s.inspect(old).Mounts[0].Name
	rerun, guarded := create("rerun", ""), create("guarded", "")
	data := create("data", "")
	kept := []string{data, create("label", "-l mcpops.protect=true --volumes-from "+data), create("hosted", "-l mcpops.server=x"), create("web_mcpops-old-abcdef", "")}

	h.Lacks(t, s.prune("kind=containers", "dryRun=true"), "plan=")
	plan, size := s.prune("kind=containers"), "2MB"
	if h.Engine(t).ContainerdStore(t) {
		// It counts whole blocks, and folders too.
		measured, _, err := h.Engine(t).ContainerInspectWithRaw(t.Context(), old, true)
		assert.NilError(t, err)
		size = units.HumanSize(float64(*measured.SizeRw))
	}
	h.Has(t, plan, "local: would remove 3 containers", old+"\t"+size+"\texited (0)", "2 protected", "unfinished update")
	h.Lacks(t, plan, kept...)

	s.Docker("start", "-a", rerun)
	late := create("late", "")
	s.Context("other", h.Socket(t).URL)
	s.Write(s.ConfigFile, `{"hosts": {"other": {"access": "full"}, "local": {"access": "full", "confirm": true, "protect": ["*guarded"]}}}`)
	assistant, id := s.Serve(), strings.TrimPrefix(planIn(plan), "plan=")
	fails := func(host, kind, id string) string {
		return assistant.Fails("docker_prune", h.Args{"host": host, "kind": kind, "plan": id})
	}
	h.Has(t, fails("other", "containers", id), "another host")
	h.Has(t, fails(h.Local, "images", id), "kind=containers")
	h.Has(t, fails(h.Local, "containers", "../config"), "no plan")
	h.Has(t, fails(h.Local, "containers", id), "cannot ask")
	h.Has(t, s.prune("kind=containers", planIn(plan), "dryRun=true"), "would remove 1 container")
	s.Run("host", "set", h.Local, "--confirm=false")

	file := filepath.Join(s.DockerConfig, "mcpops", "plans", id+".json")
	saved := s.Read(file)
	s.Write(file, strings.Replace(saved, `"expires":"2`, `"expires":"1`, 1))
	h.Has(t, fails(h.Local, "containers", id), "no plan")
	s.Write(file, saved)

	h.Has(t, s.prune("kind=containers", planIn(plan)), "local: removed 1 container, "+size, rerun+": used", guarded+": now protected")
	h.Has(t, fails(h.Local, "containers", id), "used once")
	assert.Equal(t, len(s.all()), len(kept)+len([]string{rerun, guarded, late}))
	assert.NilError(t, h.Engine(t).VolumeRemove(t.Context(), volume, false), "the volume must outlast its container")
}

func TestPruneImages(t *testing.T) {
	t.Parallel()
	s, registry := ownSite(t), h.Images(t)
	s.Login(registry)
	pulled := registry.Push(t, "pulled:1")
	s.Docker("pull", pulled)
	untagged, built, wanted, used, server := localImage(t, ""), localImage(t, "built:1"), localImage(t, "wanted:1"), localImage(t, "used:1"), localImage(t, "server:1")
	s.Docker("tag", built, built+"b")
	base := localImage(t, "", "ENV BASE=1")
	installed := localImage(t, "", "LABEL mcpops.package=x@1 mcpops.base="+base)
	s.container("create", "stopped", used)
	s.Write(s.ConfigFile, fmt.Sprintf(`{"hosts": {"local": {"access": "full"}}, "servers": {"x": {"image": %q, "disabled": true}}}`, server))

	h.Has(t, h.Line(t, s.Run("call", "docker_list_resources", "kind=images", "name="+server), server), "hosted servers")
	least, some, plan := s.prune("kind=images"), s.prune("kind=images", "scope=pulled"), s.prune("kind=images", "scope=all")
	h.Has(t, least, "would remove 1 image", untagged[7:19], "scope=all adds", "3 needed by hosted servers")
	if h.Engine(t).ContainerdStore(t) {
		// It does not say which images were pulled, so none is taken to be.
		h.Has(t, some, "would remove 1 image", untagged[7:19])
		h.Has(t, h.Line(t, plan, built), "maybe only here")
	} else {
		h.Has(t, least, "scope=pulled adds")
		h.Has(t, some, "would remove 2 images", "from a registry")
		h.Has(t, h.Line(t, plan, built), "no registry can give it back")
	}
	s.container("create", "late", wanted)
	h.Has(t, s.prune("kind=images", planIn(plan)), "removed 3 images", wanted+": now in use")
	for ref, stays := range map[string]bool{untagged: false, pulled: false, built: false, built + "b": false, wanted: true, used: true, server: true, base: true, installed: true} {
		_, err := h.Engine(t).ImageInspect(t.Context(), ref)
		assert.Equal(t, err == nil, stays, ref)
	}
}

func TestPruneNetworks(t *testing.T) {
	t.Parallel()
	s := ownSite(t)
	idle, used, wanted := s.network("idle"), s.network("used"), s.network("wanted")
	s.container("create", "stopped", "--network "+used+" "+h.Busybox.Ref(t))
	plan := s.prune("kind=networks")
	h.Has(t, plan, "would remove 2 networks", idle, wanted)
	id := s.Docker("network", "inspect", "-f", "{{.Id}}", wanted)
	s.container("create", "late", "--network "+id[:7]+" "+h.Busybox.Ref(t))
	h.Has(t, s.prune("kind=networks", planIn(plan)), "removed 1 network", wanted+": now in use")
	left := s.Docker("network", "ls")
	h.Has(t, left, used, wanted)
	h.Lacks(t, left, idle)
}

func TestPruneBuildCache(t *testing.T) {
	t.Parallel()
	s, engine := ownSite(t), h.Engine(t)
	if !engine.Private {
		t.Skip("a build would leave cache on an engine that is not the tests' own")
	}
	buildSteps := func(word string) {
		var archive bytes.Buffer
		dockerfile := fmt.Sprintf("FROM %s\nRUN echo %[2]s %[3]s >/a\nRUN echo %[2]s %[3]s >/b\n", h.Busybox.Ref(t), h.Prefix(t), word)
		w := tar.NewWriter(&archive)
		assert.NilError(t, w.WriteHeader(&tar.Header{Name: "Dockerfile", Mode: 0o644, Size: int64(len(dockerfile))}))
		_, _ = io.WriteString(w, dockerfile)
		assert.NilError(t, w.Close())
		built, err := engine.ImageBuild(t.Context(), &archive, build.ImageBuildOptions{Version: build.BuilderBuildKit, NetworkMode: "none"})
		assert.NilError(t, err)
		defer built.Body.Close()
		_, _ = io.Copy(io.Discard, built.Body)
	}
	buildSteps("first")
	var plan string
	h.Eventually(t, "the build to let go of its cache", func() bool {
		plan = s.prune("kind=build-cache")
		return !strings.Contains(plan, "in use")
	})
	h.Has(t, plan, "would remove 2 build cache records")
	buildSteps("later")
	h.Has(t, s.prune("kind=build-cache", planIn(plan)), "removed 2 build cache records")
	h.Eventually(t, "the later cache to be listed", func() bool { return strings.Contains(s.prune("kind=build-cache"), "would remove 2") })
}
