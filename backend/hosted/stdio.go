package hosted

import (
	"bufio"
	"context"
	"io"
)

// pipes is the stdio transport.
type pipes struct {
	conn *conn
	// lines lets a caller give up on a server that has stopped reading.
	lines chan []byte
}

// attach speaks on a server's pipes. When its output ends, the connection does, for the reason that why gives.
func (c *conn) attach(stdin io.Writer, stdout io.Reader, why func() error) {
	p := &pipes{conn: c, lines: make(chan []byte)}
	c.transport = p
	go func() {
		for {
			select {
			case line := <-p.lines:
				_, _ = stdin.Write(line) // The reader learns the cause, with the exit code.
			case <-c.life.Done():
				return
			}
		}
	}()
	go func() {
		for r := bufio.NewReaderSize(stdout, 32<<10); ; {
			line, err := readLine(r)
			if c.receive(line, 0); err != nil {
				c.end(why())
				return
			}
		}
	}()
}

func (p *pipes) send(ctx context.Context, m message) error {
	select {
	case p.lines <- append(encode(m), '\n'):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-p.conn.life.Done():
		return context.Cause(p.conn.life)
	}
}
