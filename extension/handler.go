package extension

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"

	"github.com/labstack/echo/v4"
)

const maxBodyBytes = 1 << 20

// giving makes a handler of a function that returns the response.
func giving[Out any](handle func(echo.Context) (Out, error)) echo.HandlerFunc {
	return func(c echo.Context) error {
		out, err := handle(c)
		if err != nil {
			return err
		}
		return c.JSON(http.StatusOK, out)
	}
}

// taking is [giving] for a request with a body.
func taking[In, Out any](handle func(echo.Context, In) (Out, error)) echo.HandlerFunc {
	return giving(func(c echo.Context) (out Out, err error) {
		var in In
		if err := decode(c, &in); err != nil {
			return out, err
		}
		return handle(c, in)
	})
}

// doing makes a handler of a function that has no result.
func doing(handle func(echo.Context) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		if err := handle(c); err != nil {
			return err
		}
		return c.NoContent(http.StatusNoContent)
	}
}

func decode(c echo.Context, into any) error {
	decoder := json.NewDecoder(http.MaxBytesReader(c.Response().Writer, c.Request().Body, maxBodyBytes))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if err == nil {
		if _, err = decoder.Token(); errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			err = errors.New("more follows the object")
		}
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return fail(http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is over the limit of %d MB", maxBodyBytes>>20))
	}
	return fail(http.StatusBadRequest, fmt.Sprintf("the body is not the JSON object that this route takes: %.200s", strings.TrimPrefix(err.Error(), "json: ")))
}

// param returns a part of the path. Echo leaves it escaped if the path has more than one spelling, as with a plus sign.
func param(c echo.Context, name string) string {
	if value, err := url.PathUnescape(c.Param(name)); err == nil && c.Request().URL.RawPath != "" {
		return value
	}
	return c.Param(name)
}

func queryInt(c echo.Context, name string, standard, least, most int) (int, error) {
	if c.QueryParam(name) == "" {
		return standard, nil
	}
	n, err := strconv.Atoi(c.QueryParam(name))
	if err != nil || n < least || n > most {
		return 0, fail(http.StatusBadRequest, fmt.Sprintf("%s must be a number from %d to %d", name, least, most))
	}
	return n, nil
}

// stream sends a value to a line. It is safe for concurrent use.
type stream[T any] struct {
	mu       sync.Mutex
	response *echo.Response
}

func openStream[T any](c echo.Context) *stream[T] {
	response := c.Response()
	response.Header().Set(echo.HeaderContentType, "application/x-ndjson")
	response.WriteHeader(http.StatusOK)
	response.Flush()
	return &stream[T]{response: response}
}

func (s *stream[T]) send(value T) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.response == nil {
		return io.ErrClosedPipe
	}
	defer s.response.Flush()
	return json.NewEncoder(s.response).Encode(value)
}

// end sends the last line. Echo reuses the response, so nothing that comes late may reach it.
func (s *stream[T]) end(last T) error {
	err := s.send(last)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.response = nil
	return err
}

// streamText sends what produce writes as a stream of [Chunk].
func streamText(c echo.Context, produce func(io.Writer) error) error {
	out := openStream[Chunk](c)
	if err := produce(chunkWriter{out}); err != nil {
		_, failure := classify(err)
		return out.end(Chunk{Error: failure})
	}
	return out.end(Chunk{Ended: true})
}

type chunkWriter struct{ out *stream[Chunk] }

func (w chunkWriter) Write(text []byte) (int, error) {
	if len(text) == 0 {
		return 0, nil
	}
	return len(text), w.out.send(Chunk{Text: string(text)})
}
