package redact

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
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
			found := InEnvFile([]byte(before + "\nDB_PASSWORD=" + value + "\n" + after))
			assert.Assert(t, slices.Contains(found, secret), "%q", found)
		}
	})
}

func TestEnvFileSecrets(t *testing.T) {
	key := strings.Repeat("Qk7x", 11)
	file := "\ufeffDB_PASSWORD=first-Pw-1 # live\r\nnot a line\r\nAPP_NAME=storefront\r\nBROKEN=\"open\r\n" +
		"export MAIL_PASSWORD = \"two \\\"Pw\\\" #2\"\r\n#OLD_PASSWORD='third-Pw-3'\r\nAPP_KEY=base64:" + key + "\r\n" +
		"SIGNING_SECRET=\"line-one-1\r\nline-two-2\"\r\nDATABASE_URL=mysql://app:fourth-Pw-4@db/app\r\nAPI_SECRET=fifth#Pw-5"
	secrets := InEnvFile([]byte(file))
	for _, want := range []string{"first-Pw-1", `two "Pw" #2`, "third-Pw-3", key, "line-one-1\nline-two-2", "fourth-Pw-4", "fifth#Pw-5"} {
		assert.Check(t, slices.Contains(secrets, want), "%q is not in %q", want, secrets)
	}
	assert.Check(t, !slices.Contains(secrets, "storefront"))
}

func TestBadLinesHideNoSecret(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	parts := []string{`"`, "'", `\`, "=", "#", " ", "\n", "\r", "A", "export ", "TOKEN="}
	for range 500 {
		var noise strings.Builder
		for range random.IntN(12) {
			noise.WriteString(parts[random.IntN(len(parts))])
		}
		file := fmt.Sprintf("%[1]s\nDB_PASSWORD=\"kept-Pw-9\"\n%[1]s", &noise)
		assert.Assert(t, slices.Contains(InEnvFile([]byte(file)), "kept-Pw-9"), "%q", file)
	}
}
