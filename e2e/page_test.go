package e2e

import (
	"bytes"
	"compress/gzip"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/docker/docker/api/types/filters"
	"gotest.tools/v3/assert"

	"mcpops/e2e/browser"
	h "mcpops/e2e/harness"
)

// markup would make an element with this id, and run a script, if it were taken for HTML.
const markup = "<img id=injected src=x onerror=alert(1)>"

// scene is a user with the page open and an assistant running.
type scene struct {
	*browser.Tab
	user      *h.User
	assistant *h.Session
	prefix    string
}

func TestPage(t *testing.T) {
	t.Parallel()
	for mode, open := range map[string]func(*testing.T, *h.User) *browser.Tab{"browser": browser.Page, "desktop": browser.Extension} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			u := h.NewUserOf(t, ownContainers(t))
			u.Run("host", "set", "default", "--access", "off")
			u.Context("dead", h.Silent(t).URL)
			u.UseNPM()
			tab, assistant, prefix := open(t, u), u.Serve(), h.Prefix(t)

			run := func(name string, scenario func(*testing.T, scene)) {
				t.Run(name, func(t *testing.T) {
					s := scene{tab.For(t), u.For(t), assistant.For(t), prefix}
					s.user.Run("host", "set", h.Local, "--access", "operate")
					scenario(t, s)
					assert.Equal(t, s.Do("count", "#injected"), "0")
					assert.DeepEqual(t, s.Problems(), []string{})
					if folder := os.Getenv("SCREENSHOTS"); folder != "" {
						s.Do("screenshot", filepath.Join(folder, mode+"-"+name+".png"))
					}
				})
			}
			run("access", lowerAccess)
			run("settings", editSettings)
			run("names", markupInNames)
			run("sessions", watchShells)
			run("php", reloadPHP)
			run("servers", hostServer)
			run("secrets", keepSecrets)
			run("connect", connectAssistant)
			run("themes", followTheme)
			if mode == "desktop" {
				run("install", installPlugin)
				run("recovery", outliveHostBinary)
			}
		})
	}
}

// ownContainers is the engine, listing only the test's containers and hosted servers, since the page
// looks into every PHP container that it finds. It also puts markup in a name, which no engine allows.
func ownContainers(t *testing.T) string {
	t.Helper()
	prefix := h.Prefix(t)
	return h.Intercept(t, func(w http.ResponseWriter, r *http.Request, engine http.Handler) {
		if !strings.HasSuffix(r.URL.Path, "/containers/json") {
			engine.ServeHTTP(w, r)
			return
		}
		query := r.URL.Query()
		if filter, err := filters.FromJSON(query.Get("filters")); err == nil && !filter.Contains("name") && !filter.Contains("label") {
			filter.Add("name", prefix)
			encoded, _ := filters.ToJSON(filter)
			query.Set("filters", encoded)
			r.URL.RawQuery = query.Encode()
		}
		list := httptest.NewRecorder()
		engine.ServeHTTP(list, r)
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(list.Code)
		_, _ = w.Write(bytes.ReplaceAll(list.Body.Bytes(), []byte(prefix+"markup"), []byte(markup)))
	})
}

func followTheme(t *testing.T, s scene) {
	for _, theme := range [][2]string{{"dark", `"light"`}, {"light", `"dark"`}} {
		h.Eventually(t, "the "+theme[0]+" theme", func() bool { return s.Do("textShade", theme[0]) == theme[1] })
	}
}

func outliveHostBinary(t *testing.T, s scene) {
	pids := func() []int { return h.JSON[[]int](t, s.Do("hostProcesses")) }
	s.Do("go", "Hosts")
	first := pids()
	assert.Equal(t, len(first), 1)
	process, err := os.FindProcess(first[0])
	assert.NilError(t, err)
	assert.NilError(t, process.Kill())
	s.user.Run("host", "set", h.Local, "--access", "shell", "--shell-in", h.Prefix(t)+"*")
	s.Do("see", "combobox", "Access to local", "Shell")
	second := pids()
	assert.Assert(t, len(second) == 1 && second[0] != first[0], second)
	for _, problem := range s.Problems() {
		h.Has(t, problem, "net::ERR_") // Chromium reports the requests that were cut.
	}

	box := idleBox(t, h.Busybox)
	s.Do("go", "Sessions")
	s.Do("click", "New session")
	s.Do("submit", "Open", "Container", box.Name)
	s.Do("see", "listitem", "Session in "+box.Name)
	s.Do("leave")
	waitUntilAlone(t, box)
	assert.Equal(t, len(pids()), 0)
	if process, err = os.FindProcess(second[0]); err == nil {
		assert.ErrorIs(t, process.Signal(syscall.Signal(0)), os.ErrProcessDone)
	}
}

func TestPageIsSmall(t *testing.T) {
	t.Parallel()
	page, total := os.DirFS(browser.Built(t)), 0
	assert.NilError(t, fs.WalkDir(page, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(name) != ".js" {
			return err
		}
		script, err := fs.ReadFile(page, name)
		var packed bytes.Buffer
		packer := gzip.NewWriter(&packed)
		_, _ = packer.Write(script) // A buffer takes everything.
		assert.NilError(t, packer.Close())
		total += packed.Len()
		return err
	}))
	t.Logf("%d bytes of gzipped JavaScript", total)
	assert.Assert(t, total > 0 && total <= 250_000, total)
}
