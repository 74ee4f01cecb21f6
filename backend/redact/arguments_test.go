package redact

import (
	"testing"

	"gotest.tools/v3/assert"
)

func TestSecretsInArguments(t *testing.T) {
	doc := `{"env":["A=b","DB_PASSWORD=Fig-1"],"command":["x","--token","Fig-2"],"more":[{"apiKey":"Fig-3"}],"name":"web","url":"db://a:Fig-4@b"}`
	assert.DeepEqual(t, InArguments([]byte(doc)), []string{"Fig-2", "Fig-1", "Fig-3", "Fig-4"})
}

func TestBeginningsOfClippedSecrets(t *testing.T) {
	const secret = "plum-tractor-violet"
	for n := 4; n <= len(secret); n++ {
		assert.DeepEqual(t, Beginnings(`no host "`+secret[:n]+`"`, []string{secret, "no-such-thing"}), []string{secret[:n]})
	}
}
