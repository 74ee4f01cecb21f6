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

const (
	// maxConnections bounds the idle connections to one server, each of which is a process in its container.
	maxConnections = 4
	// exitWait is how long a cut stream waits for the better explanation, the container's exit, which a busy engine is slow to report.
	exitWait = 2 * time.Second
)

// connect starts or reaches a server and greets it. Whether or not that
// succeeds, the caller releases the client once the connection has ended.
func (c *client) connect(runtime *sandbox.Runtime, def config.Server, values secrets.Resolved, progress func(string)) error {
	def = def.WithDefaults()
	c.masker = redact.Only(values.Values...)
	if def.URL == "" {
		instance, err := runtime.Start(c.life, sandbox.Spec{Name: c.name, Server: def, Env: values.Env, Secrets: values.Values}, progress)
		if err != nil {
			return err
		}
		c.masker, c.instance = redact.Only(instance.Secrets()...), instance
		c.log = func(line string) { instance.Log(c.masker.Text(plain.Text(line))) }
	}
	progress("waiting for the server to answer")
	defer c.expect(def.Transport)()
	if def.Transport == config.Stdio {
		c.attach(c.instance.Stdin, c.instance.Stdout, func() error { return cmp.Or(c.instance.Err(), errCut) })
	} else if err := c.openHTTP(def, values.Headers); err != nil {
		return cmp.Or(context.Cause(c.life), err)
	}
	return c.greet()
}

// openHTTP sets up either of the HTTP transports.
func (c *client) openHTTP(def config.Server, headers []string) error {
	address, cut := def.URL, c.end
	c.pool = &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, IdleConnTimeout: time.Minute, MaxIdleConnsPerHost: maxConnections}
	if c.instance != nil {
		address = fmt.Sprintf("http://localhost:%d%s", def.Port, def.Path)
		c.pool.Proxy, c.pool.DialContext = nil, c.instance.DialContext
		cut = func(err error) {
			sleep(c.life, exitWait)
			c.end(err)
		}
		go func() {
			select {
			case <-c.instance.Done():
				c.end(c.instance.Err())
			case <-c.life.Done():
			}
		}()
	}
	w, err := newWeb(c.conn, address, headers, c.pool)
	if err != nil {
		return err
	}
	if def.Transport == config.SSE {
		return w.openSSE(cut)
	}
	c.transport = &streamable{web: w, cut: cut, session: http.Header{}}
	return nil
}

// release frees whatever connect has taken.
func (c *client) release() {
	if s, ok := c.transport.(*streamable); ok && (c.instance == nil || c.instance.Shared()) {
		s.leave()
	}
	if c.pool != nil {
		c.pool.CloseIdleConnections()
	}
	if c.instance != nil {
		_ = c.instance.Close() // What cannot be removed now is swept later.
	}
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
	for _, known := range []error{context.Canceled, errSessionGone} {
		if errors.Is(err, known) {
			return known
		}
	}
	return errors.New(redact.Only(values.Values...).Text(plain.Text(err.Error())))
}
