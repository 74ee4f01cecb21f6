package harness

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"testing"
	"time"

	"gotest.tools/v3/assert"
)

// Wire is a server's process and its bare pipes, with no SDK to tidy up after
// it or to add time of its own.
type Wire struct {
	Process *os.Process
	Stdin   io.WriteCloser
	Stdout  *bufio.Reader

	t    testing.TB
	pipe *os.File
}

// Wire starts a command line as the user, and shakes hands in the oldest version of the protocol.
func (u *User) Wire(program string, args ...string) *Wire {
	t := u.t
	t.Helper()
	cmd := u.Command(program, args...)
	stdin, err := cmd.StdinPipe()
	assert.NilError(t, err)
	stdout, childEnd, err := os.Pipe()
	assert.NilError(t, err)
	defer childEnd.Close()
	cmd.Stdout = childEnd
	assert.NilError(t, cmd.Start())
	t.Cleanup(func() {
		_, _, _ = stdin.Close(), stdout.Close(), cmd.Process.Kill()
		_ = cmd.Wait()
	})

	w := &Wire{t: t, Process: cmd.Process, Stdin: stdin, Stdout: bufio.NewReaderSize(stdout, 64<<10), pipe: stdout}
	w.Send(`"id":0,"method":"initialize","params":{"protocolVersion":"2024-11-05","capabilities":{},"clientInfo":{"name":"wire","version":"1"}}`)
	Has(t, w.Receive(), `"protocolVersion":"2024-11-05"`)
	w.Send(`"method":"notifications/initialized"`)
	return w
}

// Send writes a JSON-RPC message with the given fields. Stdout then has [Patience] to go on.
func (w *Wire) Send(fields string) {
	w.t.Helper()
	assert.NilError(w.t, w.pipe.SetReadDeadline(time.Now().Add(Patience)))
	_, err := fmt.Fprintf(w.Stdin, `{"jsonrpc":"2.0",%s}`+"\n", fields)
	assert.NilError(w.t, err)
}

// Receive reads a line.
func (w *Wire) Receive() string {
	w.t.Helper()
	line, err := w.Stdout.ReadString('\n')
	assert.NilError(w.t, err)
	return line
}
