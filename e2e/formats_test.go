package e2e

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	h "mcpops/e2e/harness"
)

// The files in testdata/formats/v1 are as the first release of each wrote them, with @NAME@ for what belongs to one
// machine, and a plan that does not expire. Never edit them: a new format gets a folder of its own.

func hashed(text string, size int) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%x", sum[:size])
}

// restore puts a sample in the state folder, and returns its path. Values are placeholders and their text in turn.
func restore(t *testing.T, u *h.User, sample, path string, values ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", "formats", "v1", sample))
	assert.NilError(t, err)
	return u.Write(filepath.Join(filepath.Dir(u.ConfigFile), path), strings.NewReplacer(values...).Replace(string(data)))
}

// formatsUser has the sample's config, in which nas is a host that is down. Endpoint is that of the host that is up.
func formatsUser(t *testing.T) (u *h.User, endpoint string) {
	socket, err := filepath.EvalSymlinks(h.Engine(t).Socket)
	assert.NilError(t, err)
	u, endpoint = h.NewUser(t), "unix://"+socket
	u.Context("nas", "unix://"+filepath.Join(h.TempDir(t), "none.sock"))
	restore(t, u, "config.json", "config.json")
	restore(t, u, "secrets.json", "secrets.json")
	restore(t, u, "grants.json", "grants.json", "@CONFIG@", u.ConfigFile, "@ENDPOINT@", endpoint)
	return u, endpoint
}

func TestFormatsOfSettingsAndAudit(t *testing.T) {
	t.Parallel()
	u, _ := formatsUser(t)
	restore(t, u, "audit.jsonl", "audit.jsonl")
	var calls []string
	for _, entry := range auditLog(t, u) {
		calls = append(calls, entry.Host+" "+entry.Tool+" "+entry.Outcome)
	}
	assert.DeepEqual(t, calls, []string{
		"nas box__count ok", "nas docker_exec refused", "local docker_inspect error", "local docker_prune ok", "local docker_update started",
	})

	hosts := u.Run("host", "ls", "--format", "json")
	h.Has(t, h.Line(t, hosts, `"local"`), "full")
	h.Has(t, h.Line(t, hosts, `"nas"`), "postgres*")
	h.Has(t, u.Try("doctor").Stdout, "its grant was for unix:///srv/nas/docker.sock and has lapsed")
	h.Has(t, u.Run("server", "inspect", "box", "wiki"), "Counts", "counter:1", "256m", "MODE", "https://wiki.example/mcp", "X-Team", "${env:WIKI_TOKEN}")
}

func TestFormatsOfHostedServers(t *testing.T) {
	t.Parallel()
	u, _ := formatsUser(t)
	removeHosted(t, u)
	records := filepath.Join("sandbox", hashed(fmt.Sprintf("[]interface {}{%q}", u.ConfigFile), 6))
	seed := restore(t, u, "seed", filepath.Join(records, "seed"))
	before := u.Read(seed)
	restore(t, u, "box.log", filepath.Join(records, "logs", "box.log"))
	h.Has(t, u.Run("server", "logs", "box"), "listening")

	// A catalog is a cache, which a later release may choose to drop. Here nothing else could give the tool.
	restore(t, u, "catalog.jsonl", filepath.Join("catalogs", hashed(u.ConfigFile, 8), "box.jsonl"))
	s := u.Serve()
	h.Has(t, asJSON(t, s.Tools()["box__count"]), "Counts its calls.")
	assert.NilError(t, s.Close())

	u.Run("server", "update", "box", "--host", h.Local, "--image", h.Busybox.Ref(t), "--", "sh", "-c", counterScript)
	assert.Equal(t, u.Serve().OK("box__count", nil), "1")
	h.Has(t, u.Docker("exec", u.Hosted()[0].ID, "env"), "MODE=sample-value")
	assert.Equal(t, u.Read(seed), before)

	owner, image := u.Hosted()[0].Labels["mcpops.owner"], "localhost/mcpops-npm:"+h.Name(t, "unused")
	u.Docker("tag", h.Busybox.Ref(t), image)
	t.Cleanup(func() { u.Exec("docker", "rmi", image) })
	name := hashed(fmt.Sprintf("[]interface {}{%q, %q, %q}", owner, h.Local, image), 6) + ".json"
	restore(t, u, "image.json", filepath.Join(records, "images", name), "@OWNER@", owner, "@REF@", image)
	u.Run("server", "prune")
	assert.Equal(t, u.Docker("images", "-q", image), "")
}

func TestFormatsOfUnfinishedWork(t *testing.T) {
	t.Parallel()
	u, endpoint := formatsUser(t)
	job := h.Container(t, h.Spec{Name: "job", Created: true})
	restore(t, u, "plan.json", "plans/hgmhxglsus.json", "@ENDPOINT@", endpoint, "@JOB@", job.Name, "@JOB_ID@", job.ID)
	u.Run("call", "docker_prune", "host=local", "kind=containers", "plan=hgmhxglsus")
	assert.Equal(t, job.Status(), "removed")

	web := h.Name(t, "web")
	old, fresh := h.Container(t, h.Spec{Name: "web_mcpops-old-7oickz", Created: true}), h.Container(t, h.Spec{Name: "web_mcpops-new-7oickz", Created: true})
	restore(t, u, "update.json", "updates/"+hashed(endpoint+"\n"+web, 12)+".json", "@ENDPOINT@", endpoint, "@WEB@", web, "@OLD_ID@", old.ID, "@NEW_ID@", fresh.ID)
	h.Has(t, u.Run("call", "docker_list_containers", "name="+web), "an update of "+web+" was interrupted")
	back := old.Inspect()
	assert.Equal(t, fmt.Sprint(back.Name, " ", back.State.Status, " ", back.HostConfig.RestartPolicy.Name), "/"+web+" running always")
	assert.Equal(t, fresh.Status(), "removed")
}
