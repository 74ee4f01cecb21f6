// Package extension serves the page, and the API through which it sees and changes the state that assistants use.
package extension

import (
	"context"
	"crypto/rand"
	"net"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"mcpops/backend/console"
	"mcpops/backend/hosts"
	"mcpops/backend/monitor"
	"mcpops/backend/sandbox"
	"mcpops/backend/servers"
)

const (
	headerPatience = 10 * time.Second
	// farewell is how long cancelled requests have to clear up, such as a test's container.
	farewell = 10 * time.Second
)

// Site is one launch of the page and its API.
type Site struct {
	Launch
	listener net.Listener
	codes    codes
	version  string

	source  *hosts.Source
	servers servers.Manager
	monitor *monitor.Monitor
	console *console.Console
}

// Listen takes a loopback port, and makes this launch's token.
func Listen(source *hosts.Source, version string) (*Site, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	return &Site{Launch: Launch{URL: "http://" + listener.Addr().String(), Token: rand.Text()}, listener: listener, source: source, version: version}, nil
}

// Serve answers until ctx ends, and then closes all that the page has opened.
func (s *Site) Serve(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s.servers = servers.Manager{Source: s.source, Runtime: sandbox.New(s.source)}
	defer s.servers.Runtime.Close()
	s.monitor = monitor.New(ctx, s.servers)
	defer s.monitor.Close()
	s.console = console.New(ctx, s.source)
	defer s.console.Close()

	var requests inFlight
	server := http.Server{
		Handler:           requests.count(s.routes()),
		ReadHeaderTimeout: headerPatience,
		BaseContext:       func(net.Listener) context.Context { return ctx },
	}
	// Shutdown would wait for the spare connections that a browser opens and never uses.
	context.AfterFunc(ctx, func() { _ = server.Close() })
	if err := server.Serve(s.listener); ctx.Err() == nil {
		return err
	}
	requests.wait(farewell)
	return nil
}

func (s *Site) routes() http.Handler {
	e := echo.New()
	e.HTTPErrorHandler = writeFailure
	e.Pre(recoverPanic, s.guard)
	e.POST("/handoff", taking(s.handoff))
	e.GET("/", index)
	e.GET("/assets/*", asset)
	e.GET("/:file", asset)

	api := e.Group("/api")
	api.GET("/events", s.events)

	api.GET("/hosts", giving(s.listHosts))
	api.PATCH("/hosts/:host", taking(s.changeHost))
	api.POST("/hosts/:host/reset", giving(s.resetHost))
	api.POST("/hosts/:host/test", giving(s.testHost))
	api.GET("/hosts/:host/projects", giving(s.listProjects))
	api.GET("/hosts/:host/projects/:container/pools", giving(s.listPools))
	api.POST("/hosts/:host/projects/:container/reload", giving(s.reload))

	api.GET("/sessions", giving(s.listSessions))
	api.POST("/sessions", taking(s.openSession))
	api.DELETE("/sessions/:id", doing(s.closeSession))
	api.GET("/sessions/:id/transcript", s.transcript)
	api.POST("/sessions/:id/interrupt", doing(s.interrupt))
	api.POST("/sessions/:id/run", taking(s.run))
	api.POST("/sessions/:id/continue", taking(s.resume))

	api.GET("/servers", giving(s.listServers))
	api.POST("/servers", taking(s.addServer))
	api.GET("/servers/:name", giving(s.getServer))
	api.PATCH("/servers/:name", taking(s.updateServer))
	api.DELETE("/servers/:name", giving(s.removeServer))
	api.POST("/servers/:name/enable", giving(s.enableServer(true)))
	api.POST("/servers/:name/disable", giving(s.enableServer(false)))
	api.POST("/servers/:name/stop", doing(s.stopServer))
	api.GET("/servers/:name/logs", s.serverLogs)
	api.GET("/servers/:name/tools", giving(s.serverTools))
	api.POST("/servers/:name/test", s.testServer)

	api.GET("/audit", giving(s.auditPage))

	api.GET("/connect", giving(s.connections))
	api.POST("/plugin", giving(s.installPlugin))
	api.PUT("/assistants/:client", giving(s.connect))
	api.DELETE("/assistants/:client", giving(disconnect))
	return e
}
