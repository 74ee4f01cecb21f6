// Package control lets the user's commands reach every running server, through a private
// socket that each one opens in the state folder.
package control

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"mcpops/backend/shell"
	"mcpops/backend/state"
)

// Status is a running server.
type Status struct {
	ID  string `json:"id"`
	PID int    `json:"pid"`
	// Client is "" until the assistant has said who it is.
	Client     string       `json:"client"`
	ConfigFile string       `json:"configFile"`
	StartedAt  time.Time    `json:"startedAt"`
	Sessions   []shell.Info `json:"sessions"`
	// Personal marks a process that holds the user's own shells, and serves no assistant.
	Personal bool `json:"personal,omitempty"`
}

// Server is this process's socket.
type Server struct {
	// ID names the process for as long as it lives.
	ID string

	path, configFile string
	started          time.Time
	shells           *shell.Manager
	client           atomic.Pointer[string]
	personal         atomic.Bool
	http             http.Server
}

// Listen opens this process's socket.
func Listen(dir state.Dir, configFile string, shells *shell.Manager) (*Server, error) {
	s := &Server{ID: fmt.Sprintf("%d-%s", os.Getpid(), strings.ToLower(rand.Text()[:6])), configFile: configFile, started: time.Now(), shells: shells}
	s.path = socketPath(dir, s.ID)
	s.client.Store(new(string))
	listener, err := listen(dir, s.path)
	if err != nil {
		return nil, fmt.Errorf("opening the control socket: %w", err)
	}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /status", s.status)
	routes.HandleFunc("GET /sessions/{id}", s.transcript)
	routes.HandleFunc("POST /sessions/{id}/interrupt", found(shells.Interrupt))
	routes.HandleFunc("DELETE /sessions/{id}", found(func(id string) bool {
		_, open := shells.Close(id, "the user closed it")
		return open
	}))
	s.http = http.Server{Handler: routes, ReadHeaderTimeout: patience}
	go func() { _ = s.http.Serve(listener) }() // It ends with Close.
	go Servers(dir)                            // For its clearing of stale sockets.
	return s, nil
}

// listen gives the socket its name only once it accepts, or it could be taken for a stale one.
func listen(dir state.Dir, path string) (listener net.Listener, err error) {
	if err := os.MkdirAll(dir.Path(folder), 0o700); err != nil {
		return nil, err
	}
	err = viaShortPath(path+".new", func(short string) (err error) {
		listener, err = net.Listen("unix", short)
		return err
	})
	if err != nil {
		return nil, err
	}
	if err := os.Rename(path+".new", path); err != nil {
		listener.Close()
		return nil, err
	}
	return listener, nil
}

// SetClient records the assistant's name.
func (s *Server) SetClient(name string) { s.client.Store(&name) }

// SetPersonal says that the shells are the user's own.
func (s *Server) SetPersonal() { s.personal.Store(true) }

// Close removes the socket.
func (s *Server) Close() {
	_ = os.Remove(s.path)
	_ = s.http.Close()
}

func (s *Server) status(w http.ResponseWriter, _ *http.Request) {
	reply(w, Status{
		ID: s.ID, PID: os.Getpid(), Client: *s.client.Load(), ConfigFile: s.configFile,
		StartedAt: s.started, Sessions: s.shells.List(), Personal: s.personal.Load(),
	})
}

func (s *Server) transcript(w http.ResponseWriter, r *http.Request) {
	offset, _ := strconv.ParseInt(r.FormValue("offset"), 10, 64)
	excerpt, known := s.shells.Transcript(r.Context(), r.PathValue("id"), offset, r.FormValue("wait") == "true")
	if !known {
		http.NotFound(w, r)
		return
	}
	reply(w, excerpt)
}

func found(act func(id string) bool) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if !act(r.PathValue("id")) {
			http.NotFound(w, r)
		}
	}
}

func reply[T any](w http.ResponseWriter, value T) {
	if err := json.NewEncoder(w).Encode(value); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}
}
