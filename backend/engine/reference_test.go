package engine

import (
	"strings"
	"testing"

	"gotest.tools/v3/assert"
)

func TestRepository(t *testing.T) {
	hash := strings.Repeat("ab", 32)
	for ref, want := range map[string]string{
		"nginx:1": "nginx", "docker.io/library/nginx@sha256:" + hash: "nginx", "nas:5000/shop/app:1": "nas:5000/shop/app",
		hash: "", "sha256:" + hash: "", "sha256:" + hash[:12]: "", "Not A Name": "",
	} {
		assert.Equal(t, Repository(ref), want, ref)
	}
}
