package console

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"mcpops/backend/control"
	"mcpops/backend/gate"
	"mcpops/backend/output"
	"mcpops/backend/policy"
	"mcpops/backend/shell"
)

const enforceInterval = 300 * time.Millisecond

// arguments are a call as the audit log shows it, in the words of the tools.
type arguments struct {
	ContainerID string `json:"containerId,omitempty"`
	Container   string `json:"container,omitempty"`
	Shell       string `json:"shell,omitempty"`
	User        string `json:"user,omitempty"`
	WorkingDir  string `json:"workingDir,omitempty"`
	SessionID   string `json:"sessionId,omitempty"`
	Command     string `json:"command,omitempty"`
	TTY         bool   `json:"tty,omitempty"`
	Input       string `json:"input,omitempty"`
	Interrupt   bool   `json:"interrupt,omitempty"`
}

// Open starts a session of the user's own.
func (c *Console) Open(ctx context.Context, host string, o shell.Options) (shell.Info, error) {
	if err := c.announce(); err != nil {
		return shell.Info{}, err
	}
	args := arguments{ContainerID: o.Container, Shell: o.Shell, User: o.User, WorkingDir: o.WorkingDir}
	return inShell(ctx, c, "create_terminal_session", args, func(call *gate.Call) (shell.Info, error) {
		return c.shells.Open(ctx, call, host, o)
	})
}

// Run starts a command in one of the user's sessions, and waits for it no longer than timeout.
func (c *Console) Run(ctx context.Context, id, command string, tty bool, timeout time.Duration) (*shell.Result, error) {
	return inShell(ctx, c, "session_exec", arguments{SessionID: id, Command: command, TTY: tty}, func(call *gate.Call) (*shell.Result, error) {
		return c.shells.Exec(ctx, call, id, command, tty, timeout)
	})
}

// Continue waits for a running command, after typing input to it or interrupting it.
func (c *Console) Continue(ctx context.Context, id, input string, interrupt bool, timeout time.Duration) (*shell.Result, error) {
	return inShell(ctx, c, "session_continue", arguments{SessionID: id, Input: input, Interrupt: interrupt}, func(call *gate.Call) (*shell.Result, error) {
		return c.shells.Continue(ctx, call, id, input, interrupt, timeout)
	})
}

// Owns reports whether a session is open in this console.
func (c *Console) Owns(id string) bool {
	return slices.ContainsFunc(c.shells.List(), func(s shell.Info) bool { return s.ID == id })
}

func inShell[T any](ctx context.Context, c *Console, tool string, args arguments, op func(*gate.Call) (T, error)) (masked T, err error) {
	text, err := c.call(ctx, tool, policy.Shell, args, func(_ context.Context, call *gate.Call) (output.Result, error) {
		record, err := op(call)
		if err != nil {
			return output.Result{}, err
		}
		return output.JSON(record)
	})
	if err == nil {
		err = json.Unmarshal([]byte(text), &masked)
	}
	return masked, err
}

// announce lets the commands see our sessions, and has the policy bind those that are open.
func (c *Console) announce() (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.socket != nil || c.ctx.Err() != nil {
		return c.ctx.Err()
	}
	source := c.gate.Source()
	if c.socket, err = control.Listen(source.State, source.Path, &c.shells); err != nil {
		return err
	}
	c.socket.SetPersonal()
	c.socket.SetClient(Client)
	go c.enforce()
	return nil
}

func (c *Console) enforce() {
	for {
		select {
		case <-c.ctx.Done():
			return
		case <-time.After(enforceInterval):
		}
		if len(c.shells.List()) == 0 {
			continue
		}
		if set, err := c.gate.Hosts(); err == nil {
			c.shells.Enforce(set)
		}
	}
}
