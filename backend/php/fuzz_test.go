package php

import (
	"slices"
	"testing"

	"gotest.tools/v3/assert"
)

// FuzzEnvFile checks that no lines around a secret hide it.
func FuzzEnvFile(f *testing.F) {
	f.Add("\ufeffA=\"open\r", "B='x' # it's\nKEY=\"a\\")
	f.Add("# export TOKEN = 'a\nb'", "APP_KEY=base64:")
	f.Fuzz(func(t *testing.T, before, after string) {
		const secret = "plum-tractor-violet"
		for _, value := range []string{secret + " # note", `"` + secret + `"`, "'" + secret + "'"} {
			found := EnvFileSecrets([]byte(before + "\nDB_PASSWORD=" + value + "\n" + after))
			assert.Assert(t, slices.Contains(found, secret), "%q", found)
		}
	})
}
