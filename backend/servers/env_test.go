package servers

import (
	"testing"

	"gotest.tools/v3/assert"
	"gotest.tools/v3/fs"
)

func TestEnvFileIsNeverMisread(t *testing.T) {
	read := func(text string) ([]string, error) {
		return ReadEnv([]string{fs.NewFile(t, "env", fs.WithContent(text)).Path()}, nil)
	}
	pairs, err := read("A=a#b \t\nB={\"c\": 1}\n")
	assert.NilError(t, err)
	assert.DeepEqual(t, pairs, []string{"A=a#b", `B={"c": 1}`})
	for _, line := range []string{`A="x"`, "A='x' ", "A=x # live"} {
		_, err := read(line)
		assert.ErrorContains(t, err, "line 1: docker run would keep")
	}
}
