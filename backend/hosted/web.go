package hosted

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	eventStream = "text/event-stream"
	// exitWait is how long a cut stream waits for the better explanation, the container's exit.
	exitWait = 500 * time.Millisecond
)

var errCut = errors.New("the connection to the server was cut")

// web is what both HTTP transports share.
type web struct {
	conn   *conn
	url    *url.URL
	header http.Header
	client *http.Client
}

// newWeb takes headers as NAME=VALUE.
func newWeb(c *conn, address string, headers []string, transport *http.Transport) (*web, error) {
	u, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	w := &web{conn: c, url: u, header: http.Header{"User-Agent": {"mcpops"}}}
	for _, header := range headers {
		name, value, _ := strings.Cut(header, "=")
		w.header.Set(name, value)
	}
	w.client = &http.Client{Transport: transport, CheckRedirect: func(req *http.Request, via []*http.Request) error {
		if req.Method != via[0].Method || len(via) > 5 {
			return http.ErrUseLastResponse
		}
		return w.checkOrigin(req.URL)
	}}
	return w, nil
}

// checkOrigin keeps the headers, and the arguments of calls, from going anywhere but where the user said.
func (w *web) checkOrigin(u *url.URL) error {
	if origin(u) != origin(w.url) {
		return fmt.Errorf("the server points to another origin, %.100s, which is not followed; if that is right, make it the server's --url", origin(u))
	}
	return nil
}

func origin(u *url.URL) string {
	standardPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), standardPort)
}

// do makes a request. Go repeats a POST only if none of it was written, so no call runs twice.
func (w *web) do(ctx context.Context, method string, u *url.URL, header http.Header, body []byte) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, u.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header = w.header.Clone()
	maps.Copy(req.Header, header)
	if req.Header.Set("Accept", eventStream); body != nil {
		req.Header.Set("Accept", "application/json, "+eventStream)
		req.Header.Set("Content-Type", "application/json")
	}
	resp, err := w.client.Do(req)
	// The URL that it would quote may hold a key or a session.
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errCut
	}
	return resp, err
}

func isEventStream(resp *http.Response) bool {
	media, _, _ := mime.ParseMediaType(resp.Header.Get("Content-Type"))
	return resp.StatusCode == http.StatusOK && media == eventStream
}

// statusError is an HTTP answer that holds no MCP answer.
type statusError struct {
	code int
	body string
}

func statusOf(resp *http.Response, body []byte) *statusError {
	// A web page says nothing that helps.
	if bytes.HasPrefix(bytes.TrimSpace(body), []byte("<")) || len(body) > 1<<10 {
		body = nil
	}
	return &statusError{resp.StatusCode, string(bytes.TrimSpace(body))}
}

func (e *statusError) Error() string {
	text := strings.TrimSpace(fmt.Sprintf("the server answered HTTP %d %s %s", e.code, http.StatusText(e.code), e.body))
	switch {
	case e.code == http.StatusUnauthorized || e.code == http.StatusForbidden:
		return text + "; check the token that it is given (an OAuth sign-in is not supported)"
	case e.code <= http.StatusMethodNotAllowed:
		return text + "; check its --transport, and its --path or --url"
	}
	return text
}

// sse is the HTTP transport of 2024: one stream has all the answers, and its first event says where to post.
type sse struct {
	*web
	endpoint *url.URL
}

func (w *web) openSSE(cut func(error)) error {
	resp, err := w.do(w.conn.life, http.MethodGet, w.url, nil, nil) //nolint:bodyclose // The reader closes it.
	if err != nil {
		return err
	}
	if !isEventStream(resp) {
		resp.Body.Close()
		return statusOf(resp, nil)
	}
	s, opened := &sse{web: w}, make(chan struct{})
	w.conn.transport = s
	go func() {
		defer resp.Body.Close()
		readEvents(resp.Body, func(event string, data frame) {
			// Until there is an endpoint, nothing could be answered.
			if event != "endpoint" && s.endpoint != nil {
				w.conn.receive(data, 0)
			} else if event == "endpoint" && s.endpoint == nil {
				if err := s.setEndpoint(string(data.data)); err != nil {
					w.conn.end(err)
				} else {
					close(opened)
				}
			}
		})
		cut(errCut)
	}()
	select {
	case <-opened:
		return nil
	case <-w.conn.life.Done():
		return context.Cause(w.conn.life)
	}
}

func (s *sse) setEndpoint(address string) error {
	endpoint, err := s.url.Parse(address)
	if err != nil {
		return errors.New("the server's endpoint event holds no URL")
	}
	if err = s.checkOrigin(endpoint); err == nil {
		s.endpoint = endpoint
	}
	return err
}

// send does not wait for the post of a request, which some servers keep open until they have answered.
func (s *sse) send(ctx context.Context, m message) error {
	if m.Method == "" || m.ID == nil {
		return s.post(ctx, m)
	}
	go func() {
		if err := s.post(s.conn.life, m); err != nil {
			s.conn.settle(idOf(m.ID), nil, err)
		}
	}()
	return nil
}

func (s *sse) post(ctx context.Context, m message) error {
	resp, err := s.do(ctx, http.MethodPost, s.endpoint, nil, encode(m))
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if body, _ := io.ReadAll(io.LimitReader(resp.Body, 2<<10)); resp.StatusCode >= http.StatusMultipleChoices {
		return statusOf(resp, body)
	}
	return nil
}
