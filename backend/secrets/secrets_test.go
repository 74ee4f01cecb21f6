package secrets

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gotest.tools/v3/assert"

	"mcpops/backend/config"
	"mcpops/backend/state"
)

func define(t *testing.T, dir state.Dir, path string, env []string, values Stored) *config.File {
	assert.NilError(t, config.Edit(dir, path, func(e *config.Editor) error {
		e.Set("img", "servers", "s", "image")
		e.Set(env, "servers", "s", "env")
		return Save(dir, e, "s", values)
	}))
	data, err := config.Read(path)
	assert.NilError(t, err)
	file, err := config.Parse(path, data)
	assert.NilError(t, err)
	return file
}

func TestResolve(t *testing.T) {
	dir := state.Dir(t.TempDir())
	t.Setenv("SOME_TOKEN", "from-env-${file:x}")
	assert.NilError(t, os.WriteFile(dir.Path("token"), []byte("\ufefffrom-file-1\r\n"), 0o600))
	file := define(t, dir, dir.Path("config.json"),
		[]string{"NODE_ENV", "API_KEY", "A=Bearer ${env:SOME_TOKEN}", "B=${file:token}", "C=${HOME}"},
		Stored{"NODE_ENV": "production", "API_KEY": "stored-1"})
	got, err := Resolve(dir, file, "s")
	assert.NilError(t, err)
	assert.DeepEqual(t, got.Env, []string{"NODE_ENV=production", "API_KEY=stored-1", "A=Bearer from-env-${file:x}", "B=from-file-1", "C=${HOME}"})
	for value, masked := range map[string]bool{"stored-1": true, "from-file-1": true, "from-env-${file:x}": true, "production": false} {
		assert.Equal(t, slices.Contains(got.Values, value), masked, value)
	}
}

func TestResolveNamesWhatIsMissing(t *testing.T) {
	dir := state.Dir(t.TempDir())
	assert.NilError(t, os.WriteFile(dir.Path("large"), make([]byte, maxValueBytes+1), 0o600))
	for item, want := range map[string]string{
		"A=${file:large}":           "at most 120 KB",
		"A=${env:NOT_SET_ANYWHERE}": "${env:NOT_SET_ANYWHERE} is not set",
		"A=${file:gone}":            "${file:gone}",
		"A=${file:.}":               "regular file",
		"A=${env:":                  "a reference is written",
		"A":                         "server update s -e A=VALUE",
	} {
		_, err := Resolve(dir, define(t, dir, dir.Path("config.json"), []string{item}, nil), "s")
		assert.ErrorContains(t, err, want)
	}
}

func TestAnotherConfigGetsNoSecrets(t *testing.T) {
	dir := state.Dir(t.TempDir())
	ours := define(t, dir, dir.Path("config.json"), []string{"KEY"}, Stored{"KEY": "ours"})
	_, err := Resolve(dir, define(t, dir, filepath.Join(t.TempDir(), "config.json"), []string{"KEY"}, nil), "s")
	assert.ErrorContains(t, err, "KEY has no value")
	got, err := Resolve(dir, ours, "s")
	assert.NilError(t, err)
	assert.DeepEqual(t, got.Env, []string{"KEY=ours"})
}

func TestUnreadableStoreIsLeftAlone(t *testing.T) {
	dir := state.Dir(t.TempDir())
	for text, want := range map[string]string{`{"version": 2}`: "upgrade", `{"configs": {`: "damaged"} {
		assert.NilError(t, os.WriteFile(dir.Path(fileName), []byte(text), 0o600))
		err := config.Edit(dir, dir.Path("config.json"), func(e *config.Editor) error { return Save(dir, e, "s", Stored{"A": "b"}) })
		assert.ErrorContains(t, err, want)
		data, _ := os.ReadFile(dir.Path(fileName))
		assert.Equal(t, string(data), text)
	}
}

func TestFailedWriteKeepsOldValues(t *testing.T) {
	dir := state.Dir(t.TempDir())
	path := filepath.Join(t.TempDir(), "missing", "config.json")
	err := config.Edit(dir, path, func(e *config.Editor) error { return Save(dir, e, "s", Stored{"A": "b"}) })
	assert.Assert(t, err != nil)
	data, _ := os.ReadFile(dir.Path(fileName))
	doc, err := parse(fileName, data)
	assert.NilError(t, err)
	assert.Equal(t, len(doc.Configs), 0)
}

func TestAmong(t *testing.T) {
	key := "k7Qz91xW" + "m4Lp0Rt5" + "Vb2Nc8Hd"
	for _, c := range []struct {
		name, value string
		secret      bool
	}{
		{"AZURE_DEVOPS_PAT", "short-1", true},
		{"SERVICE_LOGIN", key, true},
		{"X-Service", key, true},
		{"DRIVE_FOLDER_ID", key, false},
		{"DATA", "/tmp/" + key, false},
		{"COMMIT", "9fceb02d0ae598e95dc970b74767f19372d61af8", false},
		{"BOARD", "MyCompanyProjectBoardForQa", false},
		{"MODEL", "large-instruct-2025-04-14-preview", false},
	} {
		assert.Equal(t, slices.Contains(Among(c.name+"="+c.value), c.value), c.secret, c.name)
	}
}
