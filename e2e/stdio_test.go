package e2e

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"gotest.tools/v3/assert"

	"mcpops/e2e/harness"
)

func TestOnlyProtocolOnStdout(t *testing.T) {
	t.Parallel()
	u := harness.NewUser(t)
	u.Context("gone", "unix://"+u.Home+"/missing.sock")
	w := u.Wire("docker", "--debug", "mcpops", "serve")

	for i, params := range []string{
		`{"name":"docker_list_hosts"}`,
		`{"name":"docker_list_hosts","arguments":null}`,
		`{"name":"docker_list_containers","arguments":{"host":"gone"}}`,
		`{"name":"docker_inspect","arguments":[]}`,
		`{"name":"nothing"}`,
	} {
		w.Send(fmt.Sprintf(`"id":%d,"method":"tools/call","params":%s`, i+1, params))
		answer := harness.JSON[struct{ ID int }](t, w.Receive())
		assert.Equal(t, answer.ID, i+1)
	}
	for line, code := range map[string]string{"hello": "-32700", "[]": "-32600", `{"id":9,"method":"ping"}`: "-32600", strings.Repeat(" ", 33<<20): "-32600"} {
		_, err := io.WriteString(w.Stdin, "\r\n"+line+"\n")
		assert.NilError(t, err)
		harness.Has(t, w.Receive(), code)
	}
	w.Send(`"id":10,"method":"ping"`)
	harness.Has(t, w.Receive(), `"id":10,"result"`)
	assert.NilError(t, w.Stdin.Close())
	rest, err := io.ReadAll(w.Stdout)
	assert.NilError(t, err)
	assert.Equal(t, string(rest), "")
}

func TestExitsWhenTheClientGoes(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		name       string
		standalone bool
		signal     os.Signal
	}{
		{name: "stdin ends"},
		{name: "docker is terminated", signal: syscall.SIGTERM},
		{name: "docker is killed", signal: os.Kill},
		{name: "alone, stdin ends", standalone: true},
		{name: "alone, terminated", standalone: true, signal: syscall.SIGTERM},
		{name: "alone, interrupted", standalone: true, signal: os.Interrupt},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			// A call that never ends is in flight, so a server that waits for it never exits.
			inFlight := make(chan struct{})
			arrived := sync.OnceFunc(func() { close(inFlight) })
			u := harness.NewUserOf(t, harness.Intercept(t, func(w http.ResponseWriter, r *http.Request, engine http.Handler) {
				if strings.HasSuffix(r.URL.Path, "/containers/json") {
					arrived()
					<-r.Context().Done()
					return
				}
				engine.ServeHTTP(w, r)
			}))
			var w *harness.Wire
			if tc.standalone {
				w = u.Wire(u.Plugin, "serve")
			} else {
				w = u.Wire("docker", "mcpops", "serve")
			}
			w.Send(`"id":1,"method":"tools/call","params":{"name":"docker_list_containers","arguments":{}}`)
			select {
			case <-inFlight:
			case <-time.After(harness.Patience):
				t.Fatal("the call never reached the engine")
			}

			if tc.signal == nil {
				assert.NilError(t, w.Stdin.Close())
			} else {
				assert.NilError(t, w.Process.Signal(tc.signal))
			}
			// The pipe ends only when both docker and the plugin have gone.
			_, err := io.Copy(io.Discard, w.Stdout)
			assert.NilError(t, err)
		})
	}
}
