package containers

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"mcpops/backend/engine"
	"mcpops/backend/gate"
	"mcpops/backend/logs"
	"mcpops/backend/output"
	"mcpops/backend/policy"
)

// Logs returns the log of a container, or those of a project merged by time. With neither,
// it searches every container of a host, or of all hosts.
func Logs(ctx context.Context, call *gate.Call, host string, s Selector, query logs.Query) (output.Result, error) {
	switch none := s == (Selector{}); {
	case none && query.Grep != "":
		return grepAll(ctx, call, host, query)
	case none:
		return output.Result{}, errors.New("give container or project, or grep to search every container")
	case host == gate.Everywhere:
		return output.Result{}, errors.New(`a container or project takes one host, not "*"; to search every host, give grep alone`)
	}
	t, err := call.Open(host)
	if err != nil {
		return output.Result{}, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	open := t.Reader.ExpectLogs(ctx, s.Container, engine.LogOptions(query.Window()))
	selected, err := s.find(ctx, t, false)
	if err != nil {
		return output.Result{}, err
	}
	sources := make([]logs.Source, len(selected))
	for i, c := range selected {
		sources[i] = logSource(t, c, open)
	}
	query.MaxBytes = t.Budget()
	text, err := logs.Read(ctx, sources, query)
	return output.Text(text), err
}

// LogSource returns a container's log, masked for all the secrets that the call has seen so far.
func LogSource(t *gate.Target, c *engine.Container) logs.Source {
	return logSource(t, c, t.Reader.Logs)
}

func logSource(t *gate.Target, c *engine.Container, open engine.LogOpener) logs.Source {
	id, server := c.ID, c.Labels[policy.HostedLabel] // The rest of the record need not be held while the log is read.
	return logs.Source{
		Name: c.Name, TTY: c.TTY, Masker: t.Masker(),
		Open: func(ctx context.Context, w logs.Window) (io.ReadCloser, error) {
			body, err := open(ctx, id, engine.LogOptions(w))
			if server != "" && err != nil && strings.Contains(err.Error(), "does not support reading") {
				err = fmt.Errorf("the engine keeps no log of a hosted MCP server; the user can read it with: docker mcpops server logs %s", server)
			}
			return body, err
		},
	}
}
