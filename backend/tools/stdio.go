package tools

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const maxMessageBytes = 32 << 20

var errTooLong = fmt.Errorf("a message is at most %d MB", maxMessageBytes>>20)

// stdio is the transport. The SDK's own ends the session at the first line that it cannot
// read, and every open shell with it; this one answers that line with an error and goes on.
type stdio struct {
	in  *bufio.Reader
	out io.Writer
	// hangUp is called at the end of the input, where the SDK would wait for the calls under way.
	hangUp func()
	mu     sync.Mutex
}

func (s *stdio) Connect(context.Context) (mcp.Connection, error) { return s, nil }
func (*stdio) SessionID() string                                 { return "" }
func (*stdio) Close() error                                      { return nil }

func (s *stdio) Read(context.Context) (jsonrpc.Message, error) {
	for {
		line, err := s.readLine()
		if err != nil && !errors.Is(err, errTooLong) {
			s.hangUp()
			return nil, err
		}
		code := jsonrpc.CodeInvalidRequest
		if err == nil {
			if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))); len(line) == 0 {
				continue
			}
			var message jsonrpc.Message
			if message, err = jsonrpc.DecodeMessage(line); err == nil {
				return message, nil
			}
			if err = errors.New("each line must be one JSON-RPC 2.0 message"); !json.Valid(line) {
				code = jsonrpc.CodeParseError
			}
		}
		if err := s.writeLine(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%q}}`, code, err)); err != nil {
			return nil, err
		}
	}
}

func (s *stdio) readLine() (line []byte, err error) {
	size := 0
	for more := true; more; {
		var part []byte
		if part, more, err = s.in.ReadLine(); err != nil {
			return nil, err
		}
		if size += len(part); size <= maxMessageBytes {
			line = append(line, part...)
		}
	}
	if size > maxMessageBytes {
		return nil, errTooLong
	}
	return line, nil
}

func (s *stdio) Write(_ context.Context, message jsonrpc.Message) error {
	// The SDK has just encoded the result, and would scan all of it again to put it in its envelope.
	if r, ok := message.(*jsonrpc.Response); ok && r.Error == nil && len(r.Result) > 0 {
		id, err := json.Marshal(r.ID.Raw())
		if err != nil {
			return err
		}
		return s.writeLine(slices.Concat([]byte(`{"jsonrpc":"2.0","id":`), id, []byte(`,"result":`), bytes.TrimSpace(r.Result), []byte("}")))
	}
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	return s.writeLine(line)
}

func (s *stdio) writeLine(line []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, err := s.out.Write(append(line, '\n'))
	if err != nil {
		s.hangUp()
	}
	return err
}
