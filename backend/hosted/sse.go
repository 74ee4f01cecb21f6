package hosted

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
)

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
	if !m.isRequest() {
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
