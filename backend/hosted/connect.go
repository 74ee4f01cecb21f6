package hosted

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"mcpops/backend/config"
	"mcpops/backend/plain"
	"mcpops/backend/redact"
	"mcpops/backend/sandbox"
	"mcpops/backend/secrets"
)

// maxConnections bounds the idle connections to one server, each of which is a process in its container.
const maxConnections = 4

// connect starts or reaches a server and greets it. Release, which is never nil, frees
// all of that, and is to be called once the connection has ended.
func connect(c *conn, runtime *sandbox.Runtime, name string, def config.Server, values secrets.Resolved, progress func(string)) (_ *client, release func(), err error) {
	def, release = def.WithDefaults(), func() {}
	cl := &client{conn: c, name: name, masker: redact.Only(values.Values...)}
	var instance *sandbox.Instance
	if def.URL == "" {
		spec := sandbox.Spec{Name: name, Server: def, Env: values.Env, Secrets: values.Values}
		if instance, err = runtime.Start(c.life, spec, progress); err != nil {
			return nil, release, err
		}
		// What cannot be removed now is swept later.
		release = func() { _ = instance.Close() }
		cl.masker, cl.instance = redact.Only(instance.Secrets()...), instance
		c.log = func(line string) { instance.Log(cl.masker.Text(plain.Text(line))) }
	}
	progress("waiting for the server to answer")
	defer c.expect(def.Transport)()
	if def.Transport == config.Stdio {
		c.attach(instance.Stdin, instance.Stdout, func() error { return cmp.Or(instance.Err(), errCut) })
		return cl, release, cl.greet()
	}

	address, cut := def.URL, c.end
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, IdleConnTimeout: time.Minute, MaxIdleConnsPerHost: maxConnections}
	if instance != nil {
		address = fmt.Sprintf("http://localhost:%d%s", def.Port, def.Path)
		transport.Proxy, transport.DialContext = nil, instance.DialContext
		cut = func(err error) {
			sleep(c.life, exitWait)
			c.end(err)
		}
		go func() {
			select {
			case <-instance.Done():
				c.end(instance.Err())
			case <-c.life.Done():
			}
		}()
	}
	w, err := newWeb(c, address, values.Headers, transport)
	if err != nil {
		return nil, release, err
	}
	releaseContainer := release
	release = func() {
		if s, ok := c.transport.(*streamable); ok && (instance == nil || def.KeepRunning) {
			s.leave()
		}
		transport.CloseIdleConnections()
		releaseContainer()
	}
	if def.Transport == config.HTTP {
		c.transport = &streamable{web: w, cut: cut, session: http.Header{}}
	} else if err := w.openSSE(cut); err != nil {
		return nil, release, cmp.Or(context.Cause(c.life), err)
	}
	return cl, release, cl.greet()
}

// expect ends the connection unless the function that it returns is called in time.
func (c *conn) expect(transport string) (answered func() bool) {
	hint := "check its --transport, and its --path or --url"
	if transport == config.Stdio {
		hint = "if it listens on a port, it needs --transport http or sse"
	}
	return time.AfterFunc(answerWait, func() {
		c.end(fmt.Errorf("the server gave no answer over %s in %v; %s", transport, answerWait, hint))
	}).Stop
}

// concealed is an error as anyone may see it.
func concealed(err error, values secrets.Resolved) error {
	if errors.Is(err, context.Canceled) {
		return context.Canceled
	}
	return errors.New(redact.Only(values.Values...).Text(plain.Text(err.Error())))
}
