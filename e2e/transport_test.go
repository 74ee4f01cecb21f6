package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"gotest.tools/v3/assert"

	"mcpops/e2e/harness"
)

func TestTransports(t *testing.T) {
	t.Parallel()
	for name, connect := range map[string]func(*testing.T, *harness.User) *harness.Link{
		"unix": func(t *testing.T, u *harness.User) *harness.Link {
			link := harness.Socket(t)
			u.Context("nas", link.URL)
			return link
		},
		"tls": func(t *testing.T, u *harness.User) *harness.Link {
			endpoint := harness.TLS(t)
			u.Context("nas", endpoint.Endpoint())
			return endpoint.Link
		},
		"ssh alias": func(_ *testing.T, u *harness.User) *harness.Link { return u.SSHContext("nas").Link },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			web := harness.Container(t, harness.Spec{Name: "web", Script: "echo ready"})
			web.WaitLog("ready")
			u := harness.NewUser(t)
			link := connect(t, u)
			u.Run("host", "set", "nas", "--access", "operate", "--timeout", "60")
			s := u.Serve()
			args := harness.Args{"host": "nas", "container": web.Name}

			harness.Has(t, s.OK("docker_list_containers", harness.Args{"host": "nas", "name": web.Name}), web.Name)
			harness.Has(t, s.OK("docker_get_logs", args), "ready")
			before := web.StartedAt()
			harness.Has(t, s.OK("docker_restart", args), "nas")
			assert.Assert(t, web.StartedAt() != before)

			dialled := link.Accepted()
			assert.Assert(t, dialled > 0)
			link.Cut()
			harness.Has(t, s.OK("docker_inspect", args), web.Name)
			assert.Assert(t, link.Accepted() > dialled)

			// More calls at once than sshd allows sessions on one connection.
			var calls sync.WaitGroup
			for range 15 {
				calls.Go(func() {
					res := s.Call("docker_inspect", args)
					assert.Check(t, !res.IsError, res.Text)
				})
			}
			calls.Wait()
		})
	}
}

func TestUntrustedHostsAreRefused(t *testing.T) {
	t.Parallel()
	u := harness.NewUser(t)
	nas := u.SSHContext("nas")
	endpoint, stranger := harness.TLS(t), harness.TLS(t)
	u.Context("wrong-ca", fmt.Sprintf("%s,ca=%s,cert=%s,key=%s", endpoint.URL, stranger.CA, endpoint.Cert, endpoint.Key))
	u.Context("no-cert", stranger.URL+",ca="+stranger.CA)
	u.Run("host", "set", "nas", "--timeout", "60")
	list := func(host string) string {
		return u.Serve().Fails("docker_list_containers", harness.Args{"host": host, "name": harness.Prefix(t)})
	}

	harness.Has(t, list("wrong-ca"), "wrong-ca", "certificate")
	harness.Has(t, list("no-cert"), "no-cert", "cert")

	u.Write(".ssh/known_hosts", "")
	harness.Has(t, list("nas"), "nas", "key", "ssh")
	assert.Equal(t, u.Read(".ssh/known_hosts"), "", "an unknown key must not be learnt")

	address, _, _ := strings.Cut(nas.KnownHostsLine(), " ")
	_, otherKey, _ := strings.Cut(harness.SSH(t).KnownHostsLine(), " ")
	u.Write(".ssh/known_hosts", address+" "+otherKey)
	harness.Has(t, list("nas"), "changed", "ssh-keygen")
	harness.Lacks(t, nas.Server.Log(), "Accepted publickey")
}

func TestSilentHostDelaysNoOther(t *testing.T) {
	t.Parallel()
	u, dead := harness.NewUser(t), harness.Silent(t)
	u.Context("dead", dead.URL)
	u.Run("host", "set", "dead", "--timeout", "120")
	s := u.Serve()

	stuck := make(chan harness.Result, 1)
	go func() { stuck <- s.Call("docker_list_containers", harness.Args{"host": "dead"}) }()
	harness.Eventually(t, "the dead host to be dialled", func() bool { return dead.Accepted() > 0 })
	s.OK("docker_list_containers", harness.Args{"host": harness.Local, "name": harness.Prefix(t)})
	s.Tools()
	assert.Equal(t, len(stuck), 0, "the other calls waited for the dead host")

	harness.Eventually(t, "the call to fail", func() bool {
		dead.Cut()
		return len(stuck) > 0
	})
	assert.Assert(t, (<-stuck).IsError)
}

func TestHostThatFallsSilent(t *testing.T) {
	t.Parallel()
	web := harness.Container(t, harness.Spec{Created: true})
	u, link := harness.NewUser(t), harness.Socket(t)
	u.Context("nas", link.URL)
	s := u.Serve("--hosts", "local,nas")
	args := harness.Args{"host": "nas", "name": web.Name}
	s.OK("docker_list_containers", args)

	link.Silence()
	fail := func() time.Duration {
		start := time.Now()
		harness.Has(t, s.Fails("docker_list_containers", args), "nas", "no answer")
		return time.Since(start)
	}
	first, second := fail(), fail()
	assert.Check(t, second < first/2, "the second call waited again: %s after %s", second, first)
	harness.Has(t, s.Fails("docker_list_containers", args), "try again")
	harness.Has(t, s.OK("docker_list_containers", harness.Args{"host": "*", "name": web.Name}), web.Name, "no answer")

	link.Restore()
	harness.Eventually(t, "the host to come back", func() bool { return !s.Call("docker_list_containers", args).IsError })
}

func TestCutRetriesReadsButNeverWrites(t *testing.T) {
	t.Parallel()
	web := harness.Container(t, harness.Spec{})
	var lists, restarts atomic.Int32
	endpoint := harness.Intercept(t, func(w http.ResponseWriter, r *http.Request, engine http.Handler) {
		// The first of each arrives, and its answer is lost.
		if strings.HasSuffix(r.URL.Path, "/containers/json") && lists.Add(1) == 1 ||
			strings.HasSuffix(r.URL.Path, "/restart") && restarts.Add(1) == 1 {
			panic(http.ErrAbortHandler)
		}
		engine.ServeHTTP(w, r)
	})
	s := harness.NewUserOf(t, endpoint).Serve()

	harness.Has(t, s.OK("docker_list_containers", harness.Args{"name": web.Name}), web.Name)
	assert.Equal(t, lists.Load(), int32(2))
	harness.Has(t, s.Fails("docker_restart", harness.Args{"host": harness.Local, "container": web.Name}), harness.Local, "may have")
	assert.Equal(t, restarts.Load(), int32(1))
}

func TestProxyVariablesDoNotDivertSSH(t *testing.T) {
	t.Parallel()
	u, proxy := harness.NewUser(t), harness.Silent(t)
	u.SSHContext("nas")
	u.Run("host", "set", "nas", "--timeout", "60")
	u.Env = append(u.Env, "HTTP_PROXY=http://"+proxy.Addr, "HTTPS_PROXY=http://"+proxy.Addr)

	u.Serve().OK("docker_list_containers", harness.Args{"host": "nas", "name": harness.Prefix(t)})
	assert.Equal(t, proxy.Accepted(), 0)
}
