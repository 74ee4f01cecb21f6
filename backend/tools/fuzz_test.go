package tools

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
)

// FuzzArguments checks that what is accepted is within the schema, and means the same when it is sent back.
func FuzzArguments(f *testing.F) {
	f.Add(`{"tail":"5.0","full":"true","wait":0,"name":12,"state":"UP"}`)
	f.Add(`{"env":{"B":2,"A":"x"},"tail":null}`)
	f.Add(`{"env":"[\"A=x\"]","tial":""}`)
	f.Fuzz(func(t *testing.T, raw string) {
		in, err := decodeSample(raw)
		if err != nil {
			assert.Assert(t, len(err.Error()) < 1000 && !strings.Contains(err.Error(), "\n"), err)
			return
		}
		assert.Assert(t, in.Tail >= 1 && in.Tail <= 2000 && (in.Wait == nil || *in.Wait >= 0 && *in.Wait <= 9))
		assert.Assert(t, slices.Contains([]string{"", "up", "down"}, in.State))
		canonical, err := json.Marshal(in)
		assert.NilError(t, err)
		again, err := decodeSample(string(canonical))
		assert.NilError(t, err)
		assert.DeepEqual(t, again, in)
	})
}
