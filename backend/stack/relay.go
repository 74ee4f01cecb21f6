package stack

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"mcpops/backend/compose"
	"mcpops/backend/deploy"
	"mcpops/backend/engine"
)

const folderPrefix, socketName = "mcpops-compose", "engine"

// sweep removes the folders of processes that were killed, in each of which is only a dead socket.
func sweep() {
	sockets, _ := filepath.Glob(filepath.Join(os.TempDir(), folderPrefix+"*", socketName)) // The next call tries again.
	for _, socket := range sockets {
		// A new socket may be about to listen.
		if info, err := os.Lstat(socket); err != nil || info.Mode()&os.ModeSocket == 0 || time.Since(info.ModTime()) < time.Minute {
			continue
		}
		if conn, err := new(net.Dialer).Dial("unix", socket); err == nil {
			conn.Close()
		} else if os.Remove(socket) == nil {
			_ = os.Remove(filepath.Dir(socket))
		}
	}
}

// relay gives Compose a private socket to the engine, so that it connects as we do, and only while we live.
func (j *job) relay(ctx context.Context, e *engine.Engine) (endpoint string, stop func(), err error) {
	sweep()
	folder, err := os.MkdirTemp("", folderPrefix)
	if err != nil {
		return "", nil, err
	}
	socket := filepath.Join(folder, socketName)
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", socket)
	if err != nil {
		_ = os.Remove(folder)
		return "", nil, err
	}
	forward := e.Relay(ctx)
	server := &http.Server{ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := j.vet(r); err != nil {
			http.Error(w, err.Error(), http.StatusForbidden)
			return
		}
		forward.ServeHTTP(w, r)
	})
	go func() { _ = server.Serve(listener) }()
	return "unix://" + filepath.ToSlash(socket), func() {
		_ = server.Close()
		_ = os.RemoveAll(folder)
	}, nil
}

// vet stops the requests that no model shows: what Compose does about a changed volume or network, and what it pulled or built.
func (j *job) vet(r *http.Request) error {
	switch path := r.URL.Path; {
	case r.Method == http.MethodGet, r.Method == http.MethodHead:
		return nil
	case r.Method == http.MethodDelete && strings.Contains(path, "/volumes/"):
		return errors.New("MCP Ops never removes a volume")
	case strings.HasSuffix(path, "/containers/create"):
		return editBody(r, func(request engine.Object) error {
			j.relabel(request)
			ref := engine.Field[string](request, "Image")
			image, err := j.target.Reader.LocalImage(r.Context(), ref)
			return cmp.Or(err, deploy.CheckImage(ref, image))
		})
	case strings.HasSuffix(path, "/disconnect"):
		return editBody(r, func(request engine.Object) error { return j.unprotectedIn(engine.Field[string](request, "Container")) })
	default:
		return j.unprotectedIn(path)
	}
}

// unprotectedIn refuses a text that has the id of one of the project's protected containers.
func (j *job) unprotectedIn(text string) error {
	for _, c := range j.existing {
		if strings.Contains(text, c.ID) {
			return j.target.Unprotected(c)
		}
	}
	return nil
}

func editBody(r *http.Request, edit func(engine.Object) error) error {
	var request engine.Object
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		return err
	}
	if err := edit(request); err != nil {
		return err
	}
	body, err := json.Marshal(request)
	r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return err
}

// relabel has a new container name the project's own files, where Compose would record its standard input.
func (j *job) relabel(request engine.Object) {
	if labels := engine.Field[map[string]string](request, "Labels"); labels != nil {
		labels[compose.FilesLabel], labels[compose.EnvFilesLabel] = strings.Join(j.source.files, ","), strings.Join(j.source.envFiles, ",")
		request.Set("Labels", labels)
	}
}
