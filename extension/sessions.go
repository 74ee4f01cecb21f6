package extension

import (
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"mcpops/backend/control"
	"mcpops/backend/shell"
)

const (
	// peerPatience keeps a suspended assistant from holding up the page.
	peerPatience             = 600 * time.Millisecond
	defaultWaitMs, maxWaitMs = 30_000, 3_600_000
)

func (s *Site) peers() []control.Peer { return control.ServersWithin(s.source.State, peerPatience) }

func (s *Site) listSessions(echo.Context) (list SessionList, _ error) {
	peers := s.peers()
	for _, peer := range peers {
		if peer.Err != nil {
			list.Warnings = append(list.Warnings, "The assistant "+peer.ID+" does not answer, so its sessions are not shown.")
		}
	}
	for _, session := range control.Sessions(peers) {
		list.Sessions = append(list.Sessions, Session{session.Info, s.console.Owns(session.ID)})
	}
	return list, nil
}

func (s *Site) findSession(c echo.Context) (control.Session, error) {
	session, err := control.Find(s.source.State, param(c, "id"))
	if err != nil {
		return session, notFound(err)
	}
	return session, nil
}

func (s *Site) transcript(c echo.Context) error {
	session, err := s.findSession(c)
	if err != nil {
		return err
	}
	return streamText(c, func(w io.Writer) error {
		return session.Transcript(c.Request().Context(), true, func(text string) error {
			_, err := io.WriteString(w, text)
			return err
		})
	})
}

func (s *Site) interrupt(c echo.Context) error {
	session, err := s.findSession(c)
	if err != nil {
		return err
	}
	return session.Interrupt(c.Request().Context())
}

func (s *Site) closeSession(c echo.Context) error {
	session, err := s.findSession(c)
	if err != nil {
		return err
	}
	return session.Close(c.Request().Context())
}

func (s *Site) openSession(c echo.Context, in SessionRequest) (Session, error) {
	if in.Host == "" || in.Container == "" {
		return Session{}, fail(http.StatusBadRequest, "give a host and a container")
	}
	if _, _, err := s.findHost(in.Host); err != nil {
		return Session{}, err
	}
	info, err := s.console.Open(c.Request().Context(), in.Host, shell.Options{Container: in.Container, Shell: in.Shell, User: in.User, WorkingDir: in.WorkingDir})
	return Session{info, true}, err
}

func (s *Site) run(c echo.Context, in RunRequest) (RunResult, error) {
	if in.Command == "" {
		return RunResult{}, fail(http.StatusBadRequest, "give a command")
	}
	return s.inOwnSession(c, in.TimeoutMs, func(id string, wait time.Duration) (*shell.Result, error) {
		return s.console.Run(c.Request().Context(), id, in.Command, in.TTY, wait)
	})
}

func (s *Site) resume(c echo.Context, in ContinueRequest) (RunResult, error) {
	return s.inOwnSession(c, in.TimeoutMs, func(id string, wait time.Duration) (*shell.Result, error) {
		return s.console.Continue(c.Request().Context(), id, in.Input, in.Interrupt, wait)
	})
}

func (s *Site) inOwnSession(c echo.Context, timeoutMs *int, op func(id string, wait time.Duration) (*shell.Result, error)) (RunResult, error) {
	id, waitMs := param(c, "id"), defaultWaitMs
	if timeoutMs != nil {
		waitMs = *timeoutMs
	}
	if waitMs < 0 || waitMs > maxWaitMs {
		return RunResult{}, fail(http.StatusBadRequest, fmt.Sprintf("timeoutMs must be from 0 to %d", maxWaitMs))
	}
	if !s.console.Owns(id) {
		return RunResult{}, notFound(fmt.Errorf("%.100q is not an open session of this page; open one of your own", id))
	}
	r, err := op(id, time.Duration(waitMs)*time.Millisecond)
	if err != nil {
		return RunResult{}, err
	}
	return RunResult{ExitCode: r.ExitCode, Running: r.Running, Output: r.Output, Note: r.Note}, nil
}
