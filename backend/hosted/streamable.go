package hosted

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"sync"
	"time"
)

const (
	sessionHeader = "Mcp-Session-Id"
	versionHeader = "Mcp-Protocol-Version"
	// farewell bounds the ending of a session, which the end of this process waits for.
	farewell = 300 * time.Millisecond
)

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

func (s *streamable) inSession() bool { return s.headers(nil).Get(sessionHeader) != "" }

func (s *streamable) send(ctx context.Context, m message) error {
	if !m.isRequest() {
		return s.post(ctx, m, 0)
	}
	go func() {
		// Ending a stream just as it has brought its answer would cost the next request a new connection.
		stream, cancel := context.WithCancel(s.conn.life)
		defer cancel()
		defer context.AfterFunc(ctx, func() { time.AfterFunc(farewell, cancel) })()
		id := idOf(m.ID)
		if err := s.post(stream, m, id); s.conn.find(id) != nil && stream.Err() == nil {
			s.unanswered(m.Method, id, err)
		}
	}()
	return nil
}

// unanswered fails a request whose response ended with no answer, and the connection too if that is of no more use.
func (s *streamable) unanswered(method string, id int64, err error) {
	status, hasStatus := errors.AsType[*statusError](err)
	switch {
	case method == listen:
		// Proxies end a stream that is idle, which is no reason to fail the calls under way.
		s.conn.settle(id, nil, cmp.Or(err, errCut))
	case !hasStatus:
		s.cut(cmp.Or(err, errCut))
	case s.inSession() && status.code == http.StatusNotFound:
		s.conn.disown(id)
	case s.inSession() && status.code == http.StatusBadRequest:
		// This is how many servers say that they have restarted.
		s.conn.end(err)
	default:
		s.conn.settle(id, nil, err)
	}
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
		resp.Body.Close()
		if !streams || !sleep(s.conn.life, noticeWait) {
			return
		}
	}
}

// leave lets a server that outlives the connection free its session.
func (s *streamable) leave() {
	if !s.inSession() {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), farewell)
	defer cancel()
	if resp, err := s.do(ctx, http.MethodDelete, s.url, s.headers(nil), nil); err == nil {
		resp.Body.Close()
	}
}
