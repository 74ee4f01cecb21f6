package sshconn

import (
	"errors"
	"io"
	"net"
	"sync"
	"time"
)

// grace bounds the waits at the end of a stream: for the last bytes to be sent,
// and for the exit status.
const grace = 2 * time.Second

// stream is a running command, remote or local.
type stream struct {
	stdout     io.Reader
	stdin      io.Writer
	closeWrite func() error
	close      func()
	done       chan struct{} // closed when the command has ended
	err        error         // why it failed; set before done closes
}

// conn makes a stream a net.Conn. A pipe in each direction gives it deadlines,
// and a Close that does not wait for a server that may have gone silent.
type conn struct {
	in, out net.Conn
	stream  *stream
	close   func()
}

func newConn(s *stream, onClose func()) *conn {
	in, fromStream := net.Pipe()
	out, toStream := net.Pipe()
	awaitExit := func() {
		select {
		case <-s.done:
		case <-time.After(grace):
		}
	}
	go func() {
		if _, err := io.Copy(fromStream, s.stdout); !errors.Is(err, io.ErrClosedPipe) {
			awaitExit()
		}
		fromStream.Close()
	}()
	sent := make(chan struct{})
	go func() {
		_, err := io.Copy(s.stdin, toStream)
		_ = s.closeWrite()
		close(sent)
		if err != nil {
			awaitExit()
		}
		toStream.Close()
	}()
	return &conn{in: in, out: out, stream: s, close: sync.OnceFunc(func() {
		in.Close()
		out.Close()
		go func() {
			onClose()
			select {
			case <-sent:
			case <-time.After(grace):
			}
			s.close()
		}()
	})}
}

// failure returns why the command failed, or else err.
func (c *conn) failure(err error) error {
	select {
	case <-c.stream.done:
		if c.stream.err != nil {
			return c.stream.err
		}
	default:
	}
	return err
}

func (c *conn) Read(p []byte) (int, error) {
	n, err := c.in.Read(p)
	switch {
	case errors.Is(err, io.EOF):
		err = c.failure(err)
	case errors.Is(err, io.ErrClosedPipe):
		err = net.ErrClosed
	}
	return n, err
}

func (c *conn) Write(p []byte) (int, error) {
	n, err := c.out.Write(p)
	if errors.Is(err, io.ErrClosedPipe) {
		err = c.failure(net.ErrClosed)
	}
	return n, err
}

// CloseWrite ends the command's input. Its output can still be read.
func (c *conn) CloseWrite() error { return c.out.Close() }

func (c *conn) Close() error {
	c.close()
	return nil
}

func (c *conn) LocalAddr() net.Addr                { return c.in.LocalAddr() }
func (c *conn) RemoteAddr() net.Addr               { return c.in.RemoteAddr() }
func (c *conn) SetReadDeadline(t time.Time) error  { return c.in.SetReadDeadline(t) }
func (c *conn) SetWriteDeadline(t time.Time) error { return c.out.SetWriteDeadline(t) }

func (c *conn) SetDeadline(t time.Time) error {
	_ = c.out.SetDeadline(t) // fails after CloseWrite, when it no longer matters
	return c.in.SetDeadline(t)
}
