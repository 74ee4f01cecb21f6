// Package browser opens the page in Chromium, as a browser or Docker Desktop would.
// The steps that a test can take are those of steps.ts and figures.ts.
package browser

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"mcpops/e2e/harness"
)

// Tab is the page, open in Chromium until its test ends.
type Tab struct {
	// URL is what the step "open" takes to load the page again.
	URL string

	t       *testing.T
	steps   *json.Encoder
	answers *json.Decoder
}

func repository(name ...string) string {
	module, _ := exec.Command("go", "env", "GOMOD").Output() // Without it no file is found, which the callers report.
	return filepath.Join(append([]string{filepath.Dir(string(module))}, name...)...)
}

// Built returns the folder of the built page.
func Built(t *testing.T) string {
	t.Helper()
	folder := repository("extension", "dist", "page")
	if _, err := os.Stat(filepath.Join(folder, "index.html")); err != nil {
		harness.Skip(t, "the page is not built: run make page")
	}
	return folder
}

// Page starts `docker mcpops ui` and opens what it serves.
func Page(t *testing.T, u *harness.User) *Tab {
	t.Helper()
	Built(t)
	ui := u.UI()
	return open(t, u, ui.URL+"/#token="+ui.Token)
}

// Extension installs the page and the host binary in a folder, as Desktop does, and opens the page from its files.
func Extension(t *testing.T, u *harness.User) *Tab {
	t.Helper()
	folder := harness.TempDir(t)
	ui, host := filepath.Join(folder, "ui"), filepath.Join(folder, "host")
	assert.NilError(t, os.CopyFS(ui, os.DirFS(Built(t))))
	assert.NilError(t, os.Mkdir(host, 0o700))
	assert.NilError(t, os.Link(harness.Binary(t), filepath.Join(host, "docker-mcpops")))
	return open(t, u, "file://"+filepath.Join(ui, "index.html"), host)
}

func open(t *testing.T, u *harness.User, url string, args ...string) *Tab {
	t.Helper()
	driver := u.Command(harness.Need(t, "node"), append([]string{compile(t, u), chromium(t)}, args...)...)
	stdin, err := driver.StdinPipe()
	assert.NilError(t, err)
	stdout, err := driver.StdoutPipe()
	assert.NilError(t, err)
	driver.Stderr = t.Output()
	assert.NilError(t, driver.Start())
	t.Cleanup(func() {
		_ = stdin.Close()
		assert.Check(t, driver.Wait())
	})
	tab := &Tab{URL: url, t: t, steps: json.NewEncoder(stdin), answers: json.NewDecoder(stdout)}
	tab.Do("open", url)
	return tab
}

func chromium(t *testing.T) string {
	t.Helper()
	for _, name := range []string{os.Getenv("CHROMIUM"), "chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	harness.Skip(t, "Chromium is not installed; CHROMIUM may give its path")
	return ""
}

// compile returns the driver's script, which is in a module of its own beside a link to the packages.
func compile(t *testing.T, u *harness.User) string {
	t.Helper()
	if _, err := os.Stat(repository("node_modules", "playwright-core")); err != nil {
		harness.Skip(t, "Playwright is not installed: run npm ci")
	}
	folder := harness.TempDir(t)
	u.Write(filepath.Join(folder, "package.json"), `{"type": "module"}`)
	assert.NilError(t, os.Symlink(repository("node_modules"), filepath.Join(folder, "node_modules")))
	out := u.Exec("node", repository("node_modules", "typescript", "bin", "tsc"),
		"--project", repository("e2e", "browser"), "--noCheck", "--noResolve", "--noEmit", "false", "--outDir", folder)
	assert.Equal(t, out.Code, 0, out.Stdout)
	return filepath.Join(folder, "driver.js")
}

// Do takes a step, which must succeed, and returns its result as JSON.
func (tab *Tab) Do(step string, args ...string) string {
	tab.t.Helper()
	assert.NilError(tab.t, tab.steps.Encode(append([]string{step}, args...)))
	var answer struct {
		Result json.RawMessage
		Error  string
	}
	assert.NilError(tab.t, tab.answers.Decode(&answer))
	if answer.Error != "" {
		tab.t.Fatalf("%s %s: %s", step, strings.Join(args, " "), answer.Error)
	}
	return string(answer.Result)
}

// Problems returns the console errors, policy violations and exceptions since it was last called.
func (tab *Tab) Problems() []string {
	tab.t.Helper()
	return harness.JSON[[]string](tab.t, tab.Do("problems"))
}

// For returns the same tab, reporting its failures to a subtest.
func (tab *Tab) For(t *testing.T) *Tab {
	other := *tab
	other.t = t
	return &other
}
