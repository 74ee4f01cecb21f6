package sshconn

import (
	"os"
	"os/exec"
	"time"
)

// command prepares a child that has no terminal to prompt on.
func command(argv []string) *exec.Cmd {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env = append(childEnv(), "SSH_ASKPASS_REQUIRE=never")
	cmd.SysProcAttr = detached()
	// A grandchild may keep stderr open.
	cmd.WaitDelay = 200 * time.Millisecond
	return cmd
}

// spawn starts argv and returns its stdio, and a function that kills it at once.
// If it fails, explain gives the stream's error.
func (s *scope) spawn(argv []string, explain func(status int, stderr string) error) (*conn, func(), error) {
	cmd := command(argv)
	var stderr tail
	cmd.Stderr = &stderr
	// Wait would close a StdoutPipe before its last bytes are read.
	stdout, childOut, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer childOut.Close()
	cmd.Stdout = childOut
	var kill func()
	stdin, err := cmd.StdinPipe()
	if err == nil {
		kill, err = startGuarded(cmd)
	}
	if err != nil {
		stdout.Close()
		return nil, nil, err
	}
	kill = s.own(kill)
	st := &stream{stdout: stdout, stdin: stdin, closeWrite: stdin.Close, done: make(chan struct{})}
	st.close = func() {
		stdout.Close()
		select {
		case <-st.done:
		case <-time.After(grace): // time to pass on what it was last given
			kill()
		}
	}
	go func() {
		_ = cmd.Wait()
		kill()
		if status := cmd.ProcessState.ExitCode(); status < 0 {
			st.err = errLost
		} else if status > 0 {
			st.err = explain(status, stderr.String())
		}
		close(st.done)
	}()
	c := newConn(st, func() {})
	return c, func() { kill(); c.Close() }, nil
}
