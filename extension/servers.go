package extension

import (
	"errors"
	"io"
	"net/http"

	"github.com/labstack/echo/v4"

	"mcpops/backend/console"
	"mcpops/backend/hosted"
	"mcpops/backend/plain"
	"mcpops/backend/servers"
)

const defaultTail, maxTail = 200, 10_000

func (s *Site) server(name string) (Server, error) {
	view, err := s.monitor.Server(name)
	return Server{View: view, Tools: view.Tools, AllTools: view.Tools == nil}, err
}

func (s *Site) getServer(c echo.Context) (Server, error) { return s.server(param(c, "name")) }

func (s *Site) listServers(echo.Context) (list ServerList, _ error) {
	names, err := s.servers.Names()
	if err != nil {
		return list, configError{err}
	}
	for _, name := range names {
		if server, err := s.server(name); err == nil {
			list.Servers = append(list.Servers, server)
		} else if !errors.Is(err, servers.ErrNotFound) {
			return list, err
		}
	}
	return list, nil
}

// against returns the change for a server that was shown as view.
func (c ServerChange) against(view servers.View) (servers.Change, error) {
	switch {
	case c.AllTools && len(c.Tools) > 0:
		return c.Change, fail(http.StatusBadRequest, "give tools or allTools, not both")
	case c.AllTools:
		c.Tools = []string{}
	case c.Tools != nil && len(c.Tools) == 0:
		// To the manager it would mean every tool, the opposite of switching off the last one.
		return c.Change, errors.New("a server must offer at least one tool; to offer none, disable it")
	}
	return console.Retyped(view, c.Change)
}

func (s *Site) addServer(_ echo.Context, in NewServer) (Server, error) {
	if _, err := s.load(); err != nil {
		return Server{}, err
	}
	return s.saveServer(in.Name, servers.View{}, in.ServerChange, s.servers.Add)
}

func (s *Site) updateServer(c echo.Context, in ServerChange) (Server, error) {
	view, err := s.servers.Get(param(c, "name"))
	if err != nil {
		return Server{}, err
	}
	return s.saveServer(view.Name, view, in, s.servers.Update)
}

func (s *Site) saveServer(name string, shown servers.View, in ServerChange, save func(string, servers.Change) error) (Server, error) {
	change, err := in.against(shown)
	if err != nil {
		return Server{}, err
	}
	if err := save(name, change); err != nil {
		return Server{}, err
	}
	return s.server(name)
}

func (s *Site) removeServer(c echo.Context) (Notice, error) {
	return notice(s.servers.Remove(c.Request().Context(), param(c, "name")))
}

func (s *Site) enableServer(enabled bool) func(echo.Context) (Notice, error) {
	return func(c echo.Context) (Notice, error) {
		return notice(s.servers.SetEnabled(c.Request().Context(), param(c, "name"), enabled))
	}
}

func notice(left, err error) (n Notice, _ error) {
	if left != nil {
		n.Message = plain.Text(left.Error())
	}
	return n, err
}

func (s *Site) stopServer(c echo.Context) error {
	ctx, name := c.Request().Context(), param(c, "name")
	if err := s.servers.Stop(ctx, name); err != nil {
		return err
	}
	s.monitor.Refresh(ctx, name)
	return nil
}

func (s *Site) serverLogs(c echo.Context) error {
	tail, err := queryInt(c, "tail", defaultTail, 0, maxTail)
	if err != nil {
		return err
	}
	view, err := s.servers.Get(param(c, "name"))
	if err != nil {
		return err
	}
	return streamText(c, func(w io.Writer) error {
		return s.servers.Logs(c.Request().Context(), view.Name, tail, c.QueryParam("follow") == "true", w)
	})
}

func (s *Site) serverTools(c echo.Context) (ServerReport, error) {
	return s.cachedReport(param(c, "name"))
}

func (s *Site) cachedReport(name string) (ServerReport, error) {
	set, err := s.load()
	if err != nil {
		return ServerReport{}, err
	}
	if _, err := s.servers.Get(name); err != nil {
		return ServerReport{}, err
	}
	report, known := hosted.Cached(s.source, name, set.Config.Servers[name])
	return ServerReport{known, report, report.Tools}, nil
}

func (s *Site) testServer(c echo.Context) error {
	view, err := s.servers.Get(param(c, "name"))
	if err != nil {
		return err
	}
	out := openStream[TestStep](c)
	report, err := s.servers.Test(c.Request().Context(), view.Name, func(line string) {
		_ = out.send(TestStep{Progress: plain.Line(line)}) // A failed write ends the request's context.
	})
	if err != nil {
		_, failure := classify(err)
		return out.end(TestStep{Error: failure})
	}
	return out.end(TestStep{Report: &ServerReport{true, report, report.Tools}})
}
