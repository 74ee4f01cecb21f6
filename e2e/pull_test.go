package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"gotest.tools/v3/assert"

	h "mcpops/e2e/harness"
)

func TestPullWithALogin(t *testing.T) {
	t.Parallel()
	registry := h.Images(t)
	ref, u := registry.Push(t, "app:1", `CMD ["echo", "first"]`), deployer(t)
	args := h.Args{"host": h.Local, "image": ref}
	h.Has(t, u.Serve().Fails("docker_pull", args), "cannot pull", "auth")

	u.Login(registry)
	s := u.Serve()
	h.Has(t, s.OK("docker_pull", h.Args{"host": h.Local, "image": ref, "dryRun": true}), "dry run", "lacks")
	h.Has(t, s.OK("docker_run", h.Args{"host": h.Local, "image": ref, "name": h.Name(t, "app"), "network": "none", "options": "--rm"}), "Pulled", "first")
	h.Has(t, s.OK("docker_pull", args), "local: ", "up to date")
	registry.Push(t, "app:1", `LABEL mcpops.server=forged`)
	h.Has(t, s.OK("docker_pull", args), "changed from")
	h.Has(t, s.Fails("docker_run", args), "refused", "reserved")
	h.Has(t, s.Fails("docker_pull", h.Args{"host": h.Local, "image": "../x"}), "cannot name an image")
	h.Lacks(t, u.Run("audit", "--format", "json"), registry.Password)
}

func TestARegistryDoesNotReplaceWhatWasMadeHere(t *testing.T) {
	t.Parallel()
	s, registry := newSite(t, h.Engine(t).URL), h.Images(t)
	s.Login(registry)
	built, renamed, pulled := registry.Push(t, "built:1"), registry.Push(t, "renamed:1"), registry.Push(t, "pulled:1")
	s.Docker("tag", localImage(t, "mine:1"), built)
	s.Docker("pull", pulled)
	s.Docker("tag", pulled, renamed)
	ids := func() string { return s.Docker("image", "inspect", "-f", "{{.Id}}", built, renamed) }
	before, assistant := ids(), s.Serve()
	ofBuilt, ofRenamed := s.container("create", "built", built), s.container("create", "renamed", renamed)
	for _, dryRun := range []bool{true, false} {
		h.Has(t, assistant.OK("docker_pull", h.Args{"host": h.Local, "image": built, "dryRun": dryRun}), "stays as it is")
		h.Has(t, assistant.OK("docker_update", h.Args{"host": h.Local, "container": ofBuilt, "dryRun": dryRun}), "already has", "built locally")
		h.Has(t, assistant.Fails("docker_pull", h.Args{"host": h.Local, "image": renamed, "dryRun": dryRun}), "was given that name")
		h.Has(t, assistant.Fails("docker_update", h.Args{"host": h.Local, "container": ofRenamed, "dryRun": dryRun}), "was given that name")
	}
	assert.Equal(t, ids(), before)
}

// Whatever the engine's store, its images look as containerd's do here: each name has a digest, which is the id.
func TestADigestThatIsTheIDProvesNoOrigin(t *testing.T) {
	t.Parallel()
	var published atomic.Bool
	var pulls atomic.Int32
	s := newSite(t, h.Intercept(t, func(w http.ResponseWriter, r *http.Request, engine http.Handler) {
		switch path := r.URL.Path; {
		case strings.HasSuffix(path, "/images/create"):
			pulls.Add(1)
		case strings.Contains(path, "/distribution/") && published.Load():
			h.Has(t, path, "app@sha256:")
			_, _ = w.Write([]byte("{}"))
		case strings.Contains(path, "/distribution/"):
			http.Error(w, "manifest unknown", http.StatusNotFound)
		default:
			rewrite(w, r, engine, strings.Contains(path, "/images/"), func(body string) string {
				var image map[string]any
				assert.Check(t, json.Unmarshal([]byte(body), &image))
				image["RepoDigests"] = []string{fmt.Sprint(localName(t, "app"), "@", image["Id"])}
				changed, _ := json.Marshal(image)
				return string(changed)
			})
		}
	}))
	v1, v2 := localImage(t, "app:1"), localImage(t, "app:2")
	web, privileged := s.container("create", "web", v1), s.container("create", "privileged", "--privileged "+v1)
	assistant, pull := s.Serve(), h.Args{"host": h.Local, "image": v2}
	h.Has(t, assistant.OK("docker_pull", pull), "stays as it is", "manifest unknown")
	h.Has(t, assistant.OK("docker_update", updateArgs(web, v2)), "updated", "maybe built locally", "manifest unknown")
	h.Has(t, assistant.Fails("docker_update", updateArgs(privileged, v2)), "is privileged", "may have been built")
	assert.Equal(t, pulls.Load(), int32(0))

	published.Store(true)
	h.Has(t, assistant.OK("docker_pull", pull), "up to date")
	h.Has(t, assistant.OK("docker_update", updateArgs(privileged, v2)), "updated")
	assert.Equal(t, pulls.Load(), int32(2))
}
