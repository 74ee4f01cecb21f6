//go:build unix

package sshconn

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"gotest.tools/v3/assert"
)

func TestHalfCloseDeliversEverything(t *testing.T) {
	eachClient(t, func(t *testing.T, line string) {
		f := setup(t)
		f.configure(line)
		ctx, cancel := context.WithCancel(t.Context())
		c, err := f.dialer().DialContext(ctx)
		cancel()
		assert.NilError(t, err)
		sent := make([]byte, 5<<20) // more than the channel's window
		rand.Read(sent)
		go func() {
			_, _ = c.Write(append([]byte(echoRequest), sent...))
			_ = c.(closeWriter).CloseWrite()
		}()
		got, err := io.ReadAll(c)
		assert.NilError(t, err)
		assert.Assert(t, bytes.Equal(got, sent))
	})
}

func TestSessionsShareALink(t *testing.T) {
	f := setup(t)
	d := f.dialer()
	var g errgroup.Group
	for range defaultSessions {
		g.Go(func() error { return f.call(d) })
	}
	assert.NilError(t, g.Wait())
	_, total := f.Connections()
	assert.Equal(t, total, 1)
}

func TestServerLimits(t *testing.T) {
	for name, tc := range map[string]struct {
		server      []string
		client      string
		held, calls int
	}{
		"default":      {held: 60, calls: 300},
		"one session":  {server: []string{"MaxSessions 1"}, held: 4, calls: 12},
		"two sessions": {server: []string{"MaxSessions 2"}, held: 5, calls: 20},
		"one startup":  {server: []string{"MaxStartups 1", "MaxSessions 2"}, held: 4, calls: 12},
		"system":       {client: viaSystem, held: 2, calls: 14},
	} {
		t.Run(name, func(t *testing.T) {
			f := setup(t, tc.server...)
			f.configure(tc.client)
			d := f.dialer()
			var g errgroup.Group
			held := make([]net.Conn, tc.held)
			for i := range held {
				g.Go(func() (err error) {
					held[i], err = d.DialContext(t.Context())
					return err
				})
			}
			client := &http.Client{Transport: &http.Transport{
				MaxConnsPerHost: 32, // each connection is a process on this machine
				DialContext:     func(ctx context.Context, _, _ string) (net.Conn, error) { return d.DialContext(ctx) },
			}}
			for range tc.calls {
				g.Go(func() error {
					resp, err := client.Post("http://docker/", "", nil)
					if err != nil {
						return err
					}
					defer resp.Body.Close()
					_, err = io.Copy(io.Discard, resp.Body)
					return err
				})
			}
			assert.NilError(t, g.Wait())
			for _, c := range held {
				assert.NilError(t, ping(c.(*conn)))
			}
		})
	}
}

func TestServerWithoutSessions(t *testing.T) {
	assert.ErrorContains(t, setup(t, "MaxSessions 0").try(), "MaxSessions")
}

func TestRedialsAfterACut(t *testing.T) {
	f := setup(t)
	d := f.dialer()
	c := f.dial(d)
	f.Cut()
	assert.NilError(t, f.call(d))
	_, err := c.Read(make([]byte, 1))
	assert.ErrorIs(t, err, errLost)
}

func TestResetAndClose(t *testing.T) {
	eachClient(t, func(t *testing.T, line string) {
		f := setup(t)
		f.configure(line)
		d := f.dialer()
		c := f.dial(d)
		f.Silence()
		d.Reset()
		_, err := c.Read(make([]byte, 1))
		assert.ErrorIs(t, err, errLost)

		f.dial(d)
		assert.NilError(t, d.Close())
		f.awaitNoConnections()
		assert.ErrorIs(t, f.call(d), net.ErrClosed)
	})
}

func TestCloseAndDeadlineNeedNoServer(t *testing.T) {
	f := setup(t)
	c := f.dial(f.dialer())
	f.Silence()
	assert.NilError(t, c.SetDeadline(time.Now()))
	_, err := c.Read(make([]byte, 1))
	assert.ErrorIs(t, err, os.ErrDeadlineExceeded)
	assert.NilError(t, c.Close())
	_, err = c.Read(make([]byte, 1))
	assert.ErrorIs(t, err, net.ErrClosed)
}

func TestKeepaliveEndsASilentLink(t *testing.T) {
	f := setup(t)
	d := f.dialer()
	d.pool.keepalive = 250 * time.Millisecond
	c := f.dial(d)
	f.Silence()
	_, err := c.Read(make([]byte, 1))
	assert.ErrorIs(t, err, errLost)
	assert.NilError(t, f.call(d))
}

func TestADialMovesOnFromASilentLink(t *testing.T) {
	f := setup(t)
	d := f.dialer()
	d.pool.timeout = 3 * time.Second
	old := f.dial(d)
	f.Silence()
	assert.NilError(t, f.call(d))
	_, err := old.Read(make([]byte, 1))
	assert.ErrorIs(t, err, errLost)
}

func TestOnlyAnUnusedLinkIsClosed(t *testing.T) {
	f := setup(t)
	d := f.dialer()
	d.pool.idle = 200 * time.Millisecond
	c := f.dial(d)
	time.Sleep(2 * d.pool.idle)
	assert.NilError(t, ping(c.(*conn)))
	c.Close()
	f.awaitNoConnections()
	assert.NilError(t, f.call(d))
}

func TestSilentHostFailsEveryDialInOneAttempt(t *testing.T) {
	eachClient(t, func(t *testing.T, line string) {
		f := setup(t)
		f.configure(line)
		l, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		assert.NilError(t, err)
		defer l.Close()
		_, port, _ := net.SplitHostPort(l.Addr().String())
		f.target.URL, f.target.Timeout = "ssh://box:"+port, 500*time.Millisecond
		d := f.dialer()
		errs := make(chan error)
		for range 50 {
			go func() { errs <- f.call(d) }()
		}
		for range 50 {
			assert.ErrorContains(t, <-errs, "no answer over SSH within 500ms")
		}
		assert.Equal(t, d.pool.failures, 1)
	})
}

func TestRemoteFailureNamesTheFix(t *testing.T) {
	eachClient(t, func(t *testing.T, line string) {
		f := setup(t)
		f.configure(line)
		socketless := f.target
		socketless.URL += ".gone"
		for want, target := range map[string]Target{
			"set dockerCommand for this host to the full path": {URL: "ssh://box", DockerCommand: "no-such-docker"},
			"denied; add the SSH user to the docker group":     {URL: "ssh://box", DockerCommand: "sh -c 'echo connect: permission denied >&2; exit 1'"},
			"no such file or directory; start Docker":          socketless,
		} {
			target.Timeout = time.Minute
			f.target = target
			err := f.try()
			assert.ErrorContains(t, err, want)
			_, ok := errors.AsType[*CommandError](err)
			assert.Assert(t, ok)
		}
	})
}
