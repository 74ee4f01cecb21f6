package tools

import (
	"context"
	"time"

	"mcpops/backend/gate"
	"mcpops/backend/output"
	"mcpops/backend/policy"
	"mcpops/backend/shell"
)

// setting is where and as whom a session or a program runs.
type setting struct {
	WorkingDir string   `json:"workingDir"`
	User       string   `json:"user"`
	Env        []string `json:"env" help:"KEY=VALUE"`
}

func (s setting) options(container, shellName string) shell.Options {
	return shell.Options{Container: container, Shell: shellName, WorkingDir: s.WorkingDir, User: s.User, Env: s.Env}
}

type sessionRef struct {
	SessionID string `json:"sessionId" required:"true"`
}

type patience struct {
	TimeoutMs int `json:"timeoutMs" range:"0-3600000" default:"30000"`
}

func (p patience) timeout() time.Duration { return time.Duration(p.TimeoutMs) * time.Millisecond }

// asJSON is the result of an operation that returns a record.
func asJSON[T any](record T, err error) (output.Result, error) {
	if err != nil {
		return output.Result{}, err
	}
	return output.JSON(record)
}

func createSession(s *services) *Tool {
	type input struct {
		ContainerID string `json:"containerId" required:"true" help:"Name or id"`
		Shell       string `json:"shell"`
		setting
	}
	return define(Tool{
		Name: "create_terminal_session", Toolset: shellToolset, Access: policy.Shell, Reach: SessionHost, Effect: Runs,
		Description: "Open a persistent shell in a container. Defaults: bash or sh, and the app's folder and user.",
	}, func(ctx context.Context, call *gate.Call, host string, in input) (output.Result, error) {
		return asJSON(s.shells.Open(ctx, call, host, in.options(in.ContainerID, in.Shell)))
	})
}

func sessionExec(s *services) *Tool {
	type input struct {
		sessionRef
		Command string `json:"command" required:"true"`
		patience
		TTY bool `json:"tty" help:"For prompts and REPLs"`
	}
	return define(Tool{
		Name: "session_exec", Toolset: shellToolset, Access: policy.Shell, Reach: NoHost, Effect: Runs,
		Description: "Run a command in a session; folder and variables persist. At timeoutMs it goes on running: use session_continue.",
	}, func(ctx context.Context, call *gate.Call, _ string, in input) (output.Result, error) {
		return asJSON(s.shells.Exec(ctx, call, in.SessionID, in.Command, in.TTY, in.timeout()))
	})
}

func sessionContinue(s *services) *Tool {
	type input struct {
		sessionRef
		Input     string `json:"input" help:"A line for a tty command"`
		Interrupt bool   `json:"interrupt"`
		patience
	}
	return define(Tool{
		Name: "session_continue", Toolset: shellToolset, Access: policy.Shell, Reach: NoHost, Effect: Runs,
		Description: "Wait for more of a session's running command, type into it, or interrupt it.",
	}, func(ctx context.Context, call *gate.Call, _ string, in input) (output.Result, error) {
		return asJSON(s.shells.Continue(ctx, call, in.SessionID, in.Input, in.Interrupt, in.timeout()))
	})
}

func listSessions(s *services) *Tool {
	return define(Tool{
		Name: "list_sessions", Toolset: shellToolset, Access: policy.Shell, Reach: NoHost,
		Description: "List open sessions.",
	}, func(context.Context, *gate.Call, string, struct{}) (output.Result, error) {
		return output.JSON(s.shells.List())
	})
}

func closeSession(s *services) *Tool {
	type result struct {
		OK        bool   `json:"ok"`
		SessionID string `json:"sessionId,omitempty"`
		Host      string `json:"host,omitempty"`
		Message   string `json:"message,omitempty"`
	}
	return define(Tool{
		Name: "close_session", Toolset: shellToolset, Access: policy.Shell, Reach: NoHost, Effect: Ends,
		Description: "Close a session and end all that it started.",
	}, func(_ context.Context, _ *gate.Call, _ string, in sessionRef) (output.Result, error) {
		ending, open := s.shells.Close(in.SessionID, "close_session closed it")
		r := result{OK: true, SessionID: in.SessionID, Host: ending.Host}
		if !open {
			r.SessionID, r.Message = "", "Not found"
		} else if !ending.Clean {
			r.Message = "Closed, but the container has not confirmed that its processes are gone"
		}
		return output.JSON(r)
	})
}
