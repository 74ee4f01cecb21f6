package shell

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"mcpops/backend/engine"
	"mcpops/backend/plain"
)

const (
	// maxVariable is a little under what Linux allows for one variable or argument.
	maxVariable = 120 << 10
	// maxUnreadInputs bounds the input that waits for a program to read it.
	maxUnreadInputs = 8
	// promptPause is how long a terminal must rest at a prompt to be taken as waiting for input.
	promptPause = 300 * time.Millisecond
)

// exportsFor returns the worker's exported variables, as commands that set them.
func (s *session) exportsFor(ctx context.Context, w *worker, c *command) (string, error) {
	s.mu.Lock()
	c.exports, c.exported = new(strings.Builder), make(chan string, 1)
	s.mu.Unlock()
	s.send(w, c, `export -p >"/proc/$$/fd/2"`, true)
	select {
	case exports := <-c.exported:
		if len(exports) > maxVariable {
			return "", fmt.Errorf("a tty command takes at most %d KB of exported variables; unset the large ones", maxVariable>>10)
		}
		return exports, nil
	case <-c.done:
		return "", errors.New("the shell died before the command started; send it again")
	case <-s.ended:
		return "", errors.New("the session ended before the command started")
	case <-time.After(startPatience):
		return "", fmt.Errorf("the command was not started: %w, and may be paused", errNoAnswer)
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}

// openTerminal runs a command in an exec of its own, with the worker's folder and exported variables.
func (s *session) openTerminal(ctx context.Context, e *engine.Engine, w *worker, c *command) error {
	exports, err := s.exportsFor(ctx, w, c)
	if err != nil {
		return err
	}
	s.mu.Lock()
	dir := s.info.WorkingDir
	s.mu.Unlock()
	spec := engine.ExecSpec{
		User: s.place.user, WorkingDir: "/", TTY: true, Stdin: true,
		Env: []string{"MCPOPS_EXPORTS=" + exports, "MCPOPS_COMMAND=" + c.text},
	}
	process, err := e.Exec(ctx, s.place.pass.Container.ID, scripted(spec, s.place.shell, "mcpops-terminal", terminalScript, c.tag, strconv.Itoa(s.dog.pid), dir))
	if err != nil {
		return err
	}
	s.mu.Lock()
	c.terminal, c.keys = process, make(chan string, maxUnreadInputs)
	s.mu.Unlock()
	go s.followTerminal(context.WithoutCancel(ctx), c, process)
	go s.typeKeys(c)
	// Wide, so that lines are not wrapped. It fails only for a command that has ended already.
	_ = process.Resize(ctx, 200, 50)
	return nil
}

// writeExports takes the worker's second stream, which is out of the way of background jobs.
func (s *session) writeExports(text []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c := s.command; c != nil && c.exports != nil && c.exports.Len() <= maxVariable {
		c.exports.Write(text)
	}
}

func (s *session) followTerminal(ctx context.Context, c *command, process *engine.Process) {
	defer process.Close()
	screen := writerFunc(func(text []byte) {
		const longestPrompt = 1 << 10
		s.write(text)
		s.mu.Lock()
		defer s.mu.Unlock()
		c.screen = append(c.screen, text...)
		c.screen = bytes.Clone(c.screen[max(0, len(c.screen)-longestPrompt):])
	})
	_ = process.Copy(screen, screen) // A cut shows in the exit code.
	ctx, cancel := context.WithTimeout(ctx, orderPatience)
	defer cancel()
	code, err := process.ExitCode(ctx)
	if _, dogErr := s.dog.order("ping"); err != nil || dogErr != nil {
		s.end(s.whyGone())
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.finish(c, &code)
}

type writerFunc func([]byte)

func (f writerFunc) Write(p []byte) (int, error) {
	f(p)
	return len(p), nil
}

// atPrompt reports whether a terminal seems to wait for input.
func (s *session) atPrompt(c *command) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	line := strings.TrimRight(plain.Text(string(c.screen[bytes.LastIndexByte(c.screen, '\n')+1:])), " ")
	return c.interrupted == nil && line != "" && strings.ContainsAny(line[len(line)-1:], ">:?$#])") && time.Since(s.lastOutput) > promptPause
}

// asksForSecret reports whether what is typed next is a password. The caller holds the lock.
func (c *command) asksForSecret() bool {
	lines := strings.Split(strings.ToLower(plain.Text(string(c.screen))), "\n")
	prompt := lines[len(lines)-1]
	// Symfony, and so artisan, asks on one line and reads after a > on the next.
	if len(lines) > 1 && strings.Trim(prompt, " >") == "" {
		if question := strings.TrimSpace(lines[len(lines)-2]); strings.HasSuffix(question, ":") || strings.HasSuffix(question, "?") {
			prompt = question
		}
	}
	return slices.ContainsFunc([]string{"passw", "passphrase", "pass phrase", "token", "secret", "api key"},
		func(word string) bool { return strings.Contains(prompt, word) })
}

// press types input, and Enter unless it ends in a control key. The transcript gets what the terminal echoes.
func (s *session) press(c *command, input string, secrets []string) error {
	if input[len(input)-1] >= ' ' {
		input += "\n"
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(secrets) > 0 {
		s.learn(secrets)
		s.refilter()
	}
	c.screen = nil
	select {
	case c.keys <- input:
		return nil
	default:
		return errors.New("the command has not read its earlier input, so this was not sent; wait for it or interrupt it")
	}
}

// typeKeys sends a terminal its input in order, so that a program that is not reading holds up no call.
func (s *session) typeKeys(c *command) {
	for {
		select {
		case input := <-c.keys:
			_, _ = io.WriteString(c.terminal, input) // If this fails, so does the reading.
		case <-c.done:
			return
		case <-s.ended:
			return
		}
	}
}
