package e2e

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/docker/docker/api/types/image"
	"gotest.tools/v3/assert"

	h "mcpops/e2e/harness"
)

func publishStubborn(t *testing.T, name, version, fields string) {
	t.Helper()
	h.NPM(t).Publish(t, map[string]string{
		"package.json": fmt.Sprintf(`{"name": %q, "version": %q, "bin": {"serve": "main.cjs"}%s}`, name, version, fields),
		"main.cjs":     fmt.Sprintf("#!/usr/bin/env node\nconst version = %q;\n%s", version, stubbornServer),
	})
}

func TestSandboxInstallsAPackageOnce(t *testing.T) {
	t.Parallel()
	u, name, secret := h.NewUser(t), h.Name(t, "server"), rand.Text()
	publishStubborn(t, name, "1.0.0", `, "scripts": {"postinstall": "env >seen"}`)
	u.Run("server", "add", "box", "--image", u.UseNPM(), "--network", "none", "-e", "API_TOKEN="+secret, "--", name, "an argument")

	var outcomes [2]h.Outcome
	var group sync.WaitGroup
	for n := range outcomes {
		group.Go(func() { outcomes[n] = u.Try("server", "test", "box") })
	}
	group.Wait()
	said := outcomes[0].Stderr + outcomes[1].Stderr
	assert.Equal(t, outcomes[0].Code+outcomes[1].Code, 0, said)
	assert.Equal(t, strings.Count(said, "installing "+name+"@latest"), 1, said)

	publishStubborn(t, name, "1.1.0", "")
	s := u.Serve()
	assert.Equal(t, evalIn(s, "box", "[version, process.getuid(), process.argv[2]]"), "1.0.0,1000,an argument")
	assert.Equal(t, evalIn(s, "box", `require("fs").readFileSync(__dirname + "/seen").includes("API_TOKEN")`), "false")
	installed := u.Docker("image", "inspect", u.Hosted()[0].ImageID)
	h.Has(t, installed, `"mcpops.package": "`+name+`@1.0.0"`, `"mcpops.owner": ""`)
	h.Lacks(t, installed, secret, "mcpops.server")

	u.Run("server", "update", "box", "--pull")
	assert.Equal(t, evalIn(s, "box", "version"), "1.1.0", "the very next call of a running assistant")
	assert.NilError(t, s.Close())
	assert.Equal(t, evalIn(u.Serve(), "box", "version"), "1.1.0")
}

func TestSandboxRemovesTheImagesThatNothingNeeds(t *testing.T) {
	t.Parallel()
	u, other, name := h.NewUser(t), h.NewUser(t), h.Name(t, "server")
	images := func(version string) []string {
		return strings.Fields(u.Docker("image", "ls", "--quiet", "--no-trunc", "--filter", "label=mcpops.package="+name+"@"+version))
	}
	publishStubborn(t, name, "1.0.0", "")
	other.Run("server", "add", "box", "--image", other.UseNPM(), "--", name)
	other.Run("server", "test", "box")
	theirs := images("1.0.0")

	publishStubborn(t, name, "1.1.0", "")
	node := u.UseNPM()
	u.Run("server", "add", "box", "--image", node, "--", name)
	u.Run("server", "add", "twin", "--image", node, "--", name)
	u.Run("server", "test", "box")
	holder := strings.TrimSpace(u.Docker("create", "--name", h.Name(t, "holder"), images("1.1.0")[0]))

	publishStubborn(t, name, "1.2.0", "")
	u.Run("server", "update", "box", "--pull")
	u.Run("server", "prune")
	assert.Equal(t, len(images("1.1.0")), 1, "a container uses it")
	u.Docker("rm", holder)
	h.Has(t, u.Run("server", "prune"), "a newer version has replaced this image")
	assert.Equal(t, len(images("1.1.0")), 0)

	u.Run("server", "disable", "twin")
	u.Run("server", "rm", "box")
	assert.Equal(t, len(images("1.2.0")), 1, "a disabled server needs it")
	u.Run("server", "rm", "twin")
	assert.Equal(t, len(images("1.2.0")), 0)
	assert.DeepEqual(t, images("1.0.0"), theirs)

	// An earlier release gave an image only the part of its name that all users share.
	ref := strings.TrimSpace(u.Docker("image", "inspect", "--format", "{{index .RepoTags 0}}", theirs[0]))
	shared := ref[:strings.LastIndex(ref, "-")]
	u.Docker("tag", ref, shared)
	other.Run("server", "update", "box", "--", "node")
	h.Has(t, other.Run("server", "prune"), ref, "no server uses this image")
	u.Run("server", "add", "box", "--image", node, "--", name)
	assert.Equal(t, u.Run("call", "box__do", "js=version"), "1.0.0\n")
	u.Run("server", "rm", "box")
	u.Docker("rmi", shared)
}

func TestSandboxSaysWhyAnInstallFailed(t *testing.T) {
	t.Parallel()
	u, name := h.NewUser(t), "@tests/"+h.Name(t, "server")
	publishStubborn(t, name, "1.0.0", `, "engines": {"node": ">=97.1"}`)
	u.Run("server", "add", "box", "--image", u.UseNPM(), "--", "npx", "-y", name)
	h.Has(t, u.Fails("server", "test", "box"), "needs a newer Node", "--image node:98-slim")
	u.Run("server", "update", "box", "--", name+"-missing@2")
	h.Has(t, u.Fails("server", "test", "box"), "cannot install "+name+"-missing@2", "404")
}

// No image registry is at hand, so the pull itself is played by tagging an image.
func TestSandboxPullsWithTheLogin(t *testing.T) {
	t.Parallel()
	node, ref, password := h.Node.Ref(t), "registry.invalid/"+h.Name(t, "server")+":1", rand.Text()
	t.Cleanup(func() { _, _ = h.Engine(t).ImageRemove(context.Background(), ref, image.RemoveOptions{}) })
	var pulls atomic.Int32
	u := h.NewBareUser(t)
	u.Write(".docker/config.json", `{"auths": {"registry.invalid": {"auth": "`+base64.StdEncoding.EncodeToString([]byte("ann:"+password))+`"}}}`)
	u.Context(h.Local, h.Intercept(t, func(w http.ResponseWriter, r *http.Request, engine http.Handler) {
		if !strings.HasSuffix(r.URL.Path, "/images/create") {
			engine.ServeHTTP(w, r)
			return
		}
		login, _ := base64.URLEncoding.DecodeString(r.Header.Get("X-Registry-Auth"))
		assert.Check(t, strings.Contains(string(login), password))
		if pulls.Add(1) == 1 {
			fmt.Fprintln(w, `{"status": "Downloading", "id": "a"}`+"\n"+`{"error": "no space left on device"}`)
		} else {
			assert.Check(t, h.Engine(t).ImageTag(r.Context(), node, ref))
		}
	}))
	u.Docker("context", "use", h.Local)
	u.UseNode()
	u.Run("server", "add", "box", "--image", ref, "--", "node", "-e", stubbornServer)
	h.Has(t, u.Fails("server", "test", "box"), "cannot pull "+ref+": no space left on device")
	h.Has(t, u.Try("server", "test", "box").Stderr, "pulling "+ref)
	u.Run("server", "test", "box")
	assert.Equal(t, pulls.Load(), int32(2))
}

func TestAnImageThatWasRenamedHereIsNotPulledOver(t *testing.T) {
	t.Parallel()
	registry, u := h.Images(t), h.NewUser(t)
	mine, strangers := registry.Push(t, "mine:1"), registry.Push(t, "strangers:1")
	u.Login(registry)
	u.Docker("pull", mine)
	u.Docker("tag", mine, strangers)
	u.Run("server", "add", "box", "--image", strangers)
	h.Has(t, u.Fails("server", "update", "box", "--pull"), "was given that name on this host", strings.TrimSuffix(mine, ":1"))
	u.Run("server", "update", "box", "--image", mine, "--pull")
}
