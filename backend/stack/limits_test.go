package stack

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
)

// scanOf writes a project, and follows what its compose.yaml refers to.
func scanOf(t *testing.T, files map[string]string) error {
	folder, err := filepath.EvalSymlinks(t.TempDir())
	assert.NilError(t, err)
	for name, text := range files {
		assert.NilError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	s := &source{folder: folder, root: folder}
	return s.newScan().file(filepath.Join(folder, "compose.yaml"), []string{folder})
}

func TestLimitOfFiles(t *testing.T) {
	files := map[string]string{"compose.yaml": "include:\n"}
	add := func() {
		name := fmt.Sprintf("%d.yaml", len(files))
		files[name], files["compose.yaml"] = "", files["compose.yaml"]+"- "+name+"\n"
	}
	for len(files) < 500 {
		add()
	}
	assert.NilError(t, scanOf(t, files))
	add()
	assert.ErrorContains(t, scanOf(t, files), "more than 500 files")
	files["compose.yaml"] = strings.Replace(files["compose.yaml"], "include:", "services:\n web:\n  env_file:", 1)
	files["compose.yaml"] = strings.ReplaceAll(files["compose.yaml"], "\n-", "\n  -")
	assert.ErrorContains(t, scanOf(t, files), "more than 500 files")
}

func TestLimitOfAFile(t *testing.T) {
	assert.ErrorContains(t, scanOf(t, map[string]string{"compose.yaml": strings.Repeat("#", 4<<20+1)}), "at most 4 MB")
}

func TestLimitOfTheModel(t *testing.T) {
	endless, err := exec.LookPath("yes")
	if err != nil {
		t.Skip("needs yes")
	}
	_, _, err = capture(exec.CommandContext(t.Context(), endless), nil)
	assert.ErrorContains(t, err, "over 16 MB")
}
