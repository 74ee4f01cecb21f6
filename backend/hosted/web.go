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
)

const eventStream = "text/event-stream"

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
	req.Header.Set("Accept", eventStream)
	if body != nil {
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
