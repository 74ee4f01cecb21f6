package hosted

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"strings"
	"sync"
	"time"
)

const (
	sessionHeader = "Mcp-Session-Id"
	versionHeader = "Mcp-Protocol-Version"
	// farewell bounds the ending of a session, which the end of this process waits for.
	farewell = 300 * time.Millisecond
)

// errSessionGone means that the server did not take the request, so a new session may send it.
var errSessionGone = errors.New("the server no longer knows this session")

// streamable is the HTTP transport in which each request has its own response.
type streamable struct {
	*web
	// cut ends the connection.
	cut func(error)

	mu sync.Mutex
	// session has the headers that the handshake settled.
	session http.Header
}

func (s *streamable) set(name, value string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.session.Set(name, value)
}

func (s *streamable) headers(more http.Header) http.Header {
	s.mu.Lock()
	defer s.mu.Unlock()
	header := s.session.Clone()
	maps.Copy(header, more)
	return header
}

func (s *streamable) send(ctx context.Context, m message) error {
	if m.Method == "" || m.ID == nil {
		return s.post(ctx, m, 0)
	}
	go func() {
		// Ending a stream just as it has brought its answer would cost the next request a new connection.
		stream, cancel := context.WithCancel(s.conn.life)
		defer cancel()
		defer context.AfterFunc(ctx, func() { time.AfterFunc(farewell, cancel) })()
		id := idOf(m.ID)
		err := s.post(stream, m, id)
		if s.conn.find(id) == nil || stream.Err() != nil {
			return
		}
		status, answered := errors.AsType[*statusError](err)
		switch inSession := s.headers(nil).Get(sessionHeader) != ""; {
		case m.Method == listen:
			// Proxies end a stream that is idle, which is no reason to fail the calls under way.
			s.conn.settle(id, nil, cmp.Or(err, errCut))
		case !answered:
			s.cut(cmp.Or(err, errCut))
		case inSession && status.code == http.StatusNotFound:
			// The other calls under way may have been taken, so they get another error.
			x := s.conn.take(id)
			if s.conn.end(errCut); x != nil {
				x.answer <- answer{err: errSessionGone}
			}
		case inSession && status.code == http.StatusBadRequest:
			// This is how many servers say that they have restarted.
			s.conn.end(err)
		default:
			s.conn.settle(id, nil, err)
		}
	}()
	return nil
}

func (s *streamable) post(ctx context.Context, m message, id int64) error {
	header := s.headers(m.header)
	if header.Get(versionHeader) >= stateless && m.Method != "" {
		header.Set("Mcp-Method", m.Method)
	}
	resp, err := s.do(ctx, http.MethodPost, s.url, header, encode(m))
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if session := resp.Header.Get(sessionHeader); session != "" && m.Method == "initialize" {
		s.set(sessionHeader, session)
	}
	if isEventStream(resp) {
		readEvents(resp.Body, func(_ string, data frame) { s.conn.receive(data, id) })
		return nil
	}
	var body frame
	if _, err := io.Copy(&body, resp.Body); err != nil {
		return errCut
	}
	lost := resp.StatusCode == http.StatusNotFound && header.Get(sessionHeader) != ""
	if bytes.HasPrefix(bytes.TrimSpace(body.data), []byte("{")) && !lost {
		s.conn.receive(body, id)
	}
	return statusOf(resp, body.data)
}

// listen holds the stream on which a server with a session says that its lists have changed, if it has one.
func (s *streamable) listen() {
	for {
		resp, err := s.do(s.conn.life, http.MethodGet, s.url, s.headers(nil), nil)
		if err != nil {
			return
		}
		streams := isEventStream(resp)
		if streams {
			readEvents(resp.Body, func(_ string, data frame) { s.conn.receive(data, 0) })
		}
		if resp.Body.Close(); !streams || !sleep(s.conn.life, noticeWait) {
			return
		}
	}
}

// leave lets a server that outlives the connection free its session.
func (s *streamable) leave() {
	if header := s.headers(nil); header.Get(sessionHeader) != "" {
		ctx, cancel := context.WithTimeout(context.Background(), farewell)
		defer cancel()
		if resp, err := s.do(ctx, http.MethodDelete, s.url, header, nil); err == nil {
			resp.Body.Close()
		}
	}
}

// mirror copies to headers the arguments that a schema marks with x-mcp-header.
func mirror(header http.Header, schema, arguments json.RawMessage) {
	if !bytes.Contains(schema, []byte("x-mcp-header")) {
		return
	}
	given := objectOf(arguments)
	for name, property := range objectOf(objectOf(schema)["properties"]) {
		if key, value := objectOf(property).text("x-mcp-header"), string(given[name]); key != "" && value != "" && value != "null" {
			if value[0] == '"' {
				value = given.text(name)
			}
			header.Set("Mcp-Param-"+key, headerValue(value))
		}
		mirror(header, property, given[name])
	}
}

// headerValue wraps what a header cannot carry, in the protocol's way.
func headerValue(value string) string {
	const prefix = "=?base64?"
	if strings.TrimSpace(value) != value || strings.HasPrefix(value, prefix) || strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' }) {
		return prefix + base64.StdEncoding.EncodeToString([]byte(value)) + "?="
	}
	return value
}

// sleep reports whether the time passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
