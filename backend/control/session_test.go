package control

import (
	"net/http"
	"testing"

	"gotest.tools/v3/assert"

	"mcpops/backend/state"
)

func TestASessionIsNotDeniedWhileAServerDoesNotAnswer(t *testing.T) {
	dir := state.Dir(t.TempDir())
	listener, err := listen(dir, socketPath(dir, "42-abc"))
	assert.NilError(t, err)
	server := &http.Server{Handler: http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })}
	go func() { _ = server.Serve(listener) }()
	defer server.Close()
	_, err = Find(dir, "k3x")
	assert.ErrorContains(t, err, "the server 42-abc does not answer")
}
