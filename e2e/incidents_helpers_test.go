package e2e

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/sha256"
	"debug/elf"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/events"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/image"
	"gotest.tools/v3/assert"

	h "mcpops/e2e/harness"
)

// ward returns an endpoint that lists only the test's containers, and remembers their events
// however many the other tests cause. It fails the test on any request that is not a read.
func ward(t *testing.T) string {
	t.Helper()
	engine := h.Engine(t)
	own := filters.NewArgs(filters.Arg("label", h.Label+"="+h.Prefix(t)))
	var lock sync.Mutex
	seen := map[int64]events.Message{}
	record := func(ctx context.Context, until string) {
		messages, end := engine.Events(ctx, events.ListOptions{Since: "1", Until: until, Filters: own})
		for {
			select {
			case m := <-messages:
				lock.Lock()
				seen[m.TimeNano] = m
				lock.Unlock()
			case <-end:
				return
			}
		}
	}
	go record(t.Context(), "")
	return h.Intercept(t, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		assert.Check(t, r.Method == http.MethodGet || r.Method == http.MethodHead, "%s %s", r.Method, r.URL)
		query := r.URL.Query()
		switch {
		case strings.HasSuffix(r.URL.Path, "/events"):
			record(r.Context(), query.Get("until"))
			lock.Lock()
			defer lock.Unlock()
			for _, at := range slices.Sorted(maps.Keys(seen)) {
				_ = json.NewEncoder(w).Encode(seen[at])
			}
			return
		case strings.HasSuffix(r.URL.Path, "/containers/json") && query.Get("filters") == "":
			query.Set("filters", fmt.Sprintf(`{"label":[%q]}`, own.Get("label")[0]))
			r.URL.RawQuery = query.Encode()
		}
		next.ServeHTTP(w, r)
	})
}

// incident is a container's story, and what one call must say of it.
type incident struct {
	name string
	spec h.Spec
	// then brings it about, after the container is made.
	then func(*testing.T, *h.Instance)
	// says must come in this order.
	says, lacks []string
}

// tryIncidents gives each a diagnosis at read access, which must raise an alarm or must not.
func tryIncidents(t *testing.T, alarm bool, incidents []incident) {
	t.Helper()
	for _, i := range incidents {
		t.Run(i.name, func(t *testing.T) {
			t.Parallel()
			assistant := h.NewUserOf(t, ward(t)).Serve("--read-only")
			i.spec.Name = "app"
			c := h.Container(t, i.spec)
			if i.then != nil {
				i.then(t, c)
			}
			report := assistant.OK("docker_diagnose", h.Args{"container": c.Name})
			t.Log("\n" + report)
			assert.Check(t, len(report) <= 2048, len(report))
			assert.Check(t, (strings.Contains(report, "\nFAIL ") || strings.Contains(report, "\nWARN ")) == alarm, report)
			assert.Check(t, strings.Contains(report, "nothing wrong found") != alarm, report)
			h.Lacks(t, report, i.lacks...)
			h.InOrder(t, report, i.says...)
		})
	}
}

type specEdit = func(*container.Config, *container.HostConfig)

// printing is a script that writes a text as it stands.
func printing(text string) string { return "cat <<'END'\n" + text + "\nEND\n" }

// chatter is a script that writes lines of no interest.
func chatter(lines int) string {
	return `seq ` + strconv.Itoa(lines) + ` | sed 's|.*|INFO served /orders/& in 4ms|'` + "\n"
}

func dyingWords(text string) h.Spec { return h.Spec{Script: printing(text) + "exit 1", Exits: true} }

func restarting(policy container.RestartPolicyMode, retries int) specEdit {
	return func(_ *container.Config, host *container.HostConfig) {
		host.RestartPolicy = container.RestartPolicy{Name: policy, MaximumRetryCount: retries}
	}
}

func memoryOf(megabytes int64, policy container.RestartPolicyMode) specEdit {
	return func(_ *container.Config, host *container.HostConfig) {
		host.Memory, host.MemorySwap, host.RestartPolicy.Name = megabytes<<20, megabytes<<20, policy
	}
}

func checkedBy(script string, edit ...func(*container.HealthConfig)) specEdit {
	return func(config *container.Config, _ *container.HostConfig) {
		config.Healthcheck = &container.HealthConfig{Test: []string{"CMD-SHELL", script}, Interval: 500 * time.Millisecond, Retries: 1}
		for _, e := range edit {
			e(config.Healthcheck)
		}
	}
}

func untilLogged(text string) func(*testing.T, *h.Instance) {
	return func(_ *testing.T, c *h.Instance) { c.WaitLog(text) }
}

func untilHealth(status string) func(*testing.T, *h.Instance) {
	return func(t *testing.T, c *h.Instance) {
		t.Helper()
		h.Eventually(t, status, func() bool {
			health := c.Inspect().State.Health
			return health != nil && health.Status == status && len(health.Log) > 0
		})
	}
}

// untilLooping waits until the engine's pauses between restarts are long enough to be seen.
func untilLooping(t *testing.T, c *h.Instance) {
	t.Helper()
	h.Eventually(t, "a loop", func() bool { info := c.Inspect(); return info.RestartCount >= 4 && info.State.Restarting })
}

func failsToStart(t *testing.T, c *h.Instance) {
	t.Helper()
	assert.Assert(t, h.Engine(t).ContainerStart(t.Context(), c.ID, container.StartOptions{}) != nil)
}

func stoppedWithin(seconds int) func(*testing.T, *h.Instance) {
	return func(t *testing.T, c *h.Instance) {
		t.Helper()
		c.WaitLog("ready")
		assert.NilError(t, h.Engine(t).ContainerStop(t.Context(), c.ID, container.StopOptions{Timeout: &seconds}))
		c.WaitStatus("exited")
	}
}

// withFile puts an executable at /app in a container that is yet to start, and runs it to its end.
func withFile(content []byte) func(*testing.T, *h.Instance) {
	return func(t *testing.T, c *h.Instance) {
		t.Helper()
		archive := bytes.NewReader(tarOf(t, map[string][]byte{"app": content}))
		assert.NilError(t, h.Engine(t).CopyToContainer(t.Context(), c.ID, "/", archive, container.CopyToContainerOptions{}))
		assert.NilError(t, h.Engine(t).ContainerStart(t.Context(), c.ID, container.StartOptions{}))
		c.WaitStatus("exited")
	}
}

func tarOf(t *testing.T, files map[string][]byte) []byte {
	t.Helper()
	var b bytes.Buffer
	w := tar.NewWriter(&b)
	for name, content := range files {
		assert.NilError(t, w.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(content))}))
		_, err := w.Write(content)
		assert.NilError(t, err)
	}
	assert.NilError(t, w.Close())
	return b.Bytes()
}

// sparcProgram calls exit, on a processor that emulators are seldom installed for.
func sparcProgram() []byte {
	const base, headers = 0x100000, 64 + 56
	code := []uint32{0x90102000, 0x82102001, 0x91d0206d} // mov 0, %o0; mov 1, %g1; ta 0x6d
	var b bytes.Buffer
	for _, part := range []any{
		elf.Header64{
			Ident: [16]byte{0x7f, 'E', 'L', 'F', byte(elf.ELFCLASS64), byte(elf.ELFDATA2MSB), 1}, Type: uint16(elf.ET_EXEC), Machine: uint16(elf.EM_SPARCV9),
			Version: 1, Entry: base + headers, Phoff: 64, Ehsize: 64, Phentsize: 56, Phnum: 1,
		},
		elf.Prog64{Type: uint32(elf.PT_LOAD), Flags: uint32(elf.PF_R | elf.PF_X), Vaddr: base, Filesz: headers + 12, Memsz: headers + 12, Align: base},
		code,
	} {
		_ = binary.Write(&b, binary.BigEndian, part)
	}
	return b.Bytes()
}

// sparcImage loads an image of that program, and returns its name.
func sparcImage(t *testing.T) string {
	t.Helper()
	engine, ref := h.Engine(t), h.Name(t, "sparc:1")
	layer := tarOf(t, map[string][]byte{"app": sparcProgram()})
	response, err := engine.ImageLoad(t.Context(), bytes.NewReader(tarOf(t, map[string][]byte{
		"layer.tar":     layer,
		"config.json":   fmt.Appendf(nil, `{"architecture":"sparc64","os":"linux","config":{},"rootfs":{"type":"layers","diff_ids":["sha256:%x"]}}`, sha256.Sum256(layer)),
		"manifest.json": fmt.Appendf(nil, `[{"Config":"config.json","RepoTags":[%q],"Layers":["layer.tar"]}]`, ref),
	})))
	assert.NilError(t, err)
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	assert.NilError(t, err)
	t.Cleanup(func() { _, _ = engine.ImageRemove(context.Background(), ref, image.RemoveOptions{}) })
	return ref
}

func composeService(t *testing.T, name, dependsOn string, spec h.Spec) *h.Instance {
	t.Helper()
	spec.Name, spec.Project = name, "shop"
	spec.Labels = map[string]string{"com.docker.compose.depends_on": dependsOn}
	return h.Container(t, spec)
}
