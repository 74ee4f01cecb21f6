package stack

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"mcpops/backend/engine"
)

// relay gives Compose a private socket to the engine, so that it connects as we do, and only while we live.
func (j *job) relay(ctx context.Context, e *engine.Engine) (endpoint string, stop func(), err error) {
	folder, err := os.MkdirTemp("", "mcpops")
	if err != nil {
		return "", nil, err
	}
	socket := filepath.Join(folder, "engine")
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", socket)
	if err != nil {
		_ = os.Remove(folder)
		return "", nil, err
	}
	forward := e.Relay(ctx)
	server := &http.Server{ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodDelete && strings.Contains(r.URL.Path, "/volumes/") {
			http.Error(w, "MCP Ops never removes a volume", http.StatusForbidden)
			return
		}
		if r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/containers/create") {
			if err := j.relabel(r); err != nil {
				http.Error(w, err.Error(), http.StatusBadRequest)
				return
			}
		}
		forward.ServeHTTP(w, r)
	})
	go func() { _ = server.Serve(listener) }()
	return "unix://" + filepath.ToSlash(socket), func() {
		_ = server.Close()
		_ = os.RemoveAll(folder)
	}, nil
}

// relabel has a new container name the project's own files, where Compose would record its standard input.
func (j *job) relabel(r *http.Request) error {
	var request engine.Object
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		return err
	}
	if labels := engine.Field[map[string]string](request, "Labels"); labels != nil {
		labels[filesLabel], labels[envFilesLabel] = strings.Join(j.source.files, ","), strings.Join(j.source.envFiles, ",")
		request.Set("Labels", labels)
	}
	body, err := json.Marshal(request)
	r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return err
}
