package harness

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
)

// UI is a running `ui --no-open --json`.
type UI struct {
	URL, Token string
	Cmd        *exec.Cmd
	Stdout     io.ReadCloser
	stderr     string
	t          testing.TB
}

// UI starts the API through the docker CLI, or by the command line given.
func (u *User) UI(command ...string) *UI {
	u.t.Helper()
	if len(command) == 0 {
		command = []string{"docker", "mcpops"}
	}
	ui := &UI{t: u.t, Cmd: u.Command(command[0], append(command[1:], "ui", "--no-open", "--json")...)}
	stderr, err := os.CreateTemp(TempDir(u.t), "stderr")
	assert.NilError(u.t, err)
	defer stderr.Close()
	ui.Cmd.Stderr, ui.stderr = stderr, stderr.Name()
	ui.Stdout, err = ui.Cmd.StdoutPipe()
	assert.NilError(u.t, err)
	assert.NilError(u.t, ui.Cmd.Start())
	u.t.Cleanup(func() {
		_ = ui.Stdout.Close()
		_ = ui.Cmd.Wait()
	})
	line, err := bufio.NewReader(ui.Stdout).ReadBytes('\n')
	assert.NilError(u.t, err)
	assert.NilError(u.t, json.Unmarshal(line, ui))
	return ui
}

// Stop ends the API, and returns all that it wrote to stderr.
func (ui *UI) Stop() (stderr string) {
	ui.t.Helper()
	assert.NilError(ui.t, ui.Stdout.Close())
	assert.NilError(ui.t, ui.Cmd.Wait())
	text, err := os.ReadFile(ui.stderr)
	assert.NilError(ui.t, err)
	return string(text)
}

// Send makes a request such as "GET /api/hosts" with the token. Headers are names and values in turn.
func (ui *UI) Send(route, body string, headers ...string) (status int, header http.Header, response io.Reader) {
	ui.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	req, err := http.NewRequestWithContext(ui.t.Context(), method, ui.URL+path, strings.NewReader(body))
	assert.NilError(ui.t, err)
	req.Header.Set("Authorization", "Bearer "+ui.Token)
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	req.Host = req.Header.Get("Host")
	resp, err := (&http.Client{Timeout: Patience}).Do(req)
	assert.NilError(ui.t, err)
	ui.t.Cleanup(func() { _ = resp.Body.Close() })
	return resp.StatusCode, resp.Header, resp.Body
}

// Expect makes a request, which must get that status, and returns the body.
func (ui *UI) Expect(status int, route, body string, headers ...string) string {
	ui.t.Helper()
	got, _, response := ui.Send(route, body, headers...)
	data, err := io.ReadAll(response)
	assert.NilError(ui.t, err)
	assert.Equal(ui.t, got, status, "%s: %s", route, data)
	return string(data)
}

// Get returns the body of a path, which must succeed.
func (ui *UI) Get(path string) string {
	ui.t.Helper()
	return ui.Expect(http.StatusOK, "GET "+path, "")
}

// Stream opens a stream, and returns a function that reads on to the next line with some text.
func (ui *UI) Stream(route string) (until func(text string) string) {
	ui.t.Helper()
	status, _, response := ui.Send(route, "")
	assert.Equal(ui.t, status, http.StatusOK)
	lines := bufio.NewReader(response)
	return func(text string) string {
		ui.t.Helper()
		for seen := ""; ; {
			line, err := lines.ReadString('\n')
			assert.NilError(ui.t, err, "no %s in %s", text, seen)
			if seen += line; strings.Contains(line, text) {
				return line
			}
		}
	}
}
