package shell

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"mcpops/backend/engine"
	"mcpops/backend/output"
)

// report is what the worker says when it is ready for a command.
type report struct {
	// tag is that of the command that has ended, or "0" at the start.
	tag                string
	status, pid, depth int
	dir, envFiles      string
}

// maxReport bounds a report, which holds the app's .env files.
const maxReport = 1 << 20

// splitter parts the worker's reports from the output around them, however the two are split into writes.
type splitter struct {
	marker   func() []byte
	onOutput func([]byte)
	onReport func(report)

	held     []byte
	inReport bool
}

func (s *splitter) Write(p []byte) (int, error) {
	rest, marker := p, s.marker()
	if len(s.held) > 0 {
		s.held = append(s.held, p...)
		rest = s.held
	}
	for len(rest) > 0 {
		if s.inReport {
			body, after, whole := bytes.Cut(rest, []byte{0})
			if !whole && len(rest) < maxReport {
				break
			}
			s.onReport(parseReport(string(body)))
			rest, s.inReport = after, false
		} else if before, after, found := bytes.Cut(rest, marker); found {
			s.onOutput(before)
			rest, s.inReport = after, true
		} else {
			// The marker's first byte occurs in it only once.
			end := bytes.LastIndexByte(rest, marker[0])
			if end < 0 || !bytes.HasPrefix(marker, rest[end:]) {
				end = len(rest)
			}
			s.onOutput(rest[:end])
			rest = rest[end:]
			break
		}
	}
	s.held = append(s.held[:0], rest...)
	return len(p), nil
}

func parseReport(body string) (r report) {
	numbers, rest, _ := strings.Cut(body, "\n")
	_, _ = fmt.Sscan(numbers, &r.tag, &r.status, &r.pid, &r.depth) // A garbled report matches no command.
	r.dir, r.envFiles, _ = strings.Cut(rest, "\n")
	return r
}

// worker is the shell that holds a session's state.
type worker struct {
	process *engine.Process
	// nonce is new for each command, so that nothing that was printed or saved before can pass for its end.
	nonce atomic.Pointer[string]
	// pid and depth are those of the subshell that serves now. The session's lock guards them.
	pid, depth int
}

// startWorker starts a shell in a folder, and passes what it says on to the session.
func (s *session) startWorker(ctx context.Context, e *engine.Engine, dir string) (*worker, error) {
	p, nonce := s.place, rand.Text()
	spec := scripted(p.spec(), p.shell, "mcpops-session", workerScript, s.tag, nonce, dir, p.appDir, p.home())
	spec.Stdin = true
	process, err := e.Exec(ctx, p.pass.Container.ID, spec)
	if err != nil {
		return nil, err
	}
	w, started := &worker{process: process}, make(chan error, 1)
	w.nonce.Store(&nonce)
	go func() {
		var (
			ready   bool
			said    string
			reports []report
			marks   int
		)
		pass := func(to func([]byte)) func([]byte) {
			return func(text []byte) {
				if ready {
					to(text)
				} else {
					said = output.Head(said+string(text), 1<<10)
				}
			}
		}
		// A report comes on one stream and the end of the output on the other, in either order.
		match := func() {
			for ; marks > 0 && len(reports) > 0; marks, reports = marks-1, reports[1:] {
				if s.reported(w, reports[0]); !ready {
					ready = true
					started <- nil
				}
			}
		}
		marker := func() []byte { return []byte("\x01" + *w.nonce.Load()) }
		stdout := &splitter{marker: marker, onOutput: pass(s.write), onReport: func(report) { marks++; match() }}
		stderr := &splitter{marker: marker, onOutput: pass(s.writeExports), onReport: func(r report) { reports = append(reports, r); match() }}
		_ = process.Copy(stdout, stderr) // Whatever ended it, the session finds out why.
		process.Close()
		if ready {
			s.workerEnded(w)
		} else {
			started <- fmt.Errorf("%s did not start as a POSIX shell in %s: %s", p.shell, p.pass.Container.Name, startFailure(said))
		}
	}()
	select {
	case err = <-started:
	case <-ctx.Done():
		err = context.Cause(ctx)
	case <-time.After(startPatience):
		err = fmt.Errorf("%s does not answer as a POSIX shell; use bash, dash or ash", p.shell)
	}
	if err != nil {
		process.Close()
		return nil, err
	}
	return w, nil
}

// send does not wait for a slow link. If the write fails, so does the reading, which ends the command.
func (w *worker) send(c *command, text string, rereadEnv bool) {
	reread := ""
	if rereadEnv {
		reread = "1"
	}
	nonce := rand.Text()
	w.nonce.Store(&nonce)
	go fmt.Fprintf(w.process, "__mcp_tag=%s __mcp_nonce=%s __mcp_status=%d __mcp_reread=%s __mcp_command=%s\n",
		c.tag, nonce, c.statusBefore, reread, quote(text))
}
