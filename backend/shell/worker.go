package shell

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync/atomic"
	"time"

	"mcpops/backend/engine"
	"mcpops/backend/output"
	"mcpops/backend/redact"
)

// worker is the shell that holds a session's state.
type worker struct {
	process *engine.Process
	// nonce is new for each command, so that nothing that was printed or saved before can pass for its end.
	nonce atomic.Pointer[string]
	// pid and depth are those of the subshell that serves now. The session's lock guards them.
	pid, depth int
	// busy is set from a command until its report. The session's lock guards it.
	busy bool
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
		if said, wasReady := s.listen(w, started); wasReady {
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

// listen passes a worker's output and reports on to the session until they end, and tells started of the
// first report. If there is none, it returns what was said instead.
func (s *session) listen(w *worker, started chan<- error) (said string, ready bool) {
	defer w.process.Close()
	onceReady := func(take func([]byte)) func([]byte) {
		return func(text []byte) {
			if ready {
				take(text)
			} else {
				said = output.Head(said+string(text), 1<<10)
			}
		}
	}
	// A report comes on one stream and the end of the output on the other, in either order.
	var reports []report
	var marks int
	match := func() {
		for ; marks > 0 && len(reports) > 0; marks, reports = marks-1, reports[1:] {
			if s.reported(w, reports[0]); !ready {
				ready = true
				started <- nil
			}
		}
	}
	marker := func() []byte { return []byte("\x01" + *w.nonce.Load()) }
	stdout := &splitter{marker: marker, onOutput: onceReady(s.write), onReport: func(report) { marks++; match() }}
	stderr := &splitter{marker: marker, onOutput: onceReady(s.writeExports), onReport: func(r report) { reports = append(reports, r); match() }}
	_ = w.process.Copy(stdout, stderr) // Whatever ended it, the session finds out why.
	return said, ready
}

// send does not wait for a slow link. If the write fails, so does the reading, which ends the command.
func (s *session) send(w *worker, c *command, text string, rereadEnv bool) {
	s.mu.Lock()
	w.busy = true
	s.mu.Unlock()
	reread := ""
	if rereadEnv {
		reread = "1"
	}
	nonce := rand.Text()
	w.nonce.Store(&nonce)
	go fmt.Fprintf(w.process, "__mcp_tag=%s __mcp_nonce=%s __mcp_status=%d __mcp_reread=%s __mcp_command=%s\n",
		c.tag, nonce, c.statusBefore, reread, quote(text))
}

// reported takes in a worker's report, which ends its command.
func (s *session) reported(w *worker, r report) {
	s.mu.Lock()
	defer s.mu.Unlock()
	w.pid, w.depth, w.busy = r.pid, r.depth, false
	if r.dir != "" {
		s.info.WorkingDir = r.dir
	}
	if r.envFiles != "" {
		s.learn(redact.InEnvFile([]byte(r.envFiles)))
	}
	switch c := s.command; {
	case c == nil || c.tag != r.tag || w != s.worker:
	case c.exports != nil:
		c.exported <- c.exports.String()
		c.exports = nil
	case !c.tty:
		if r.depth >= maxDepth {
			s.loseWorker(c)
		}
		s.finish(c, &r.status)
	}
}

// workerEnded tells a shell that died, which can be replaced, from the end of the session.
func (s *session) workerEnded(w *worker) {
	s.mu.Lock()
	expected := s.worker != w || s.reason != ""
	s.mu.Unlock()
	if expected {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), orderPatience)
	defer cancel()
	code, err := w.process.ExitCode(ctx)
	if _, dogErr := s.dog.order("ping"); err != nil || dogErr != nil {
		s.end(s.whyGone())
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.worker != w {
		return
	}
	if c := s.command; c.running() && (!c.tty || c.exports != nil) {
		s.loseWorker(c)
		s.finish(c, &code)
	} else {
		s.loseWorker(nil)
	}
}

const lossNote = "The shell had to be replaced: variables, functions and background jobs are lost. The folder is kept."

// loseWorker gives up the shell, and says so in the result of c, or else of the next command. The caller holds the lock.
func (s *session) loseWorker(c *command) {
	if s.worker != nil {
		go s.worker.process.Close()
	}
	s.worker, s.lossUntold = nil, c == nil
	if c != nil {
		c.note = lossNote
	}
}

func (s *session) replaceWorker(ctx context.Context, e *engine.Engine, dir string) (*worker, error) {
	if _, err := s.dog.order("sweep"); err != nil {
		return nil, err
	}
	w, err := s.startWorker(ctx, e, dir)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.endedError(); err != nil {
		w.process.Close()
		return nil, err
	}
	s.worker = w
	return w, nil
}
