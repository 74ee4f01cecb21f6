package e2e

import (
	"testing"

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
