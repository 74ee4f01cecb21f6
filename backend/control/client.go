package control

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"mcpops/backend/state"
)

var errNotFound = errors.New("the session has ended")

// Peer is a running server.
type Peer struct {
	Status
	// Err is why the server, though alive, gave no status.
	Err  error
	path string
}

// Servers returns the user's running servers, oldest first, and removes the sockets of those that were killed.
func Servers(dir state.Dir) []Peer { return ServersWithin(dir, patience) }

// ServersWithin is [Servers] for a caller who cannot wait long for one that is suspended.
func ServersWithin(dir state.Dir, limit time.Duration) []Peer {
	entries, _ := os.ReadDir(dir.Path(folder)) // It is missing until a server has run.
	var peers []Peer
	for _, entry := range entries {
		if id, ok := strings.CutSuffix(entry.Name(), suffix); ok {
			peers = append(peers, Peer{Status: Status{ID: id}, path: socketPath(dir, id)})
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	var group sync.WaitGroup
	for i := range peers {
		p := &peers[i]
		group.Go(func() { p.Err = p.request(ctx, http.MethodGet, "/status", &p.Status) })
	}
	group.Wait()
	peers = slices.DeleteFunc(peers, func(p Peer) bool {
		if errors.Is(p.Err, errRefused) {
			_ = os.Remove(p.path)
		}
		return errors.Is(p.Err, errRefused) || errors.Is(p.Err, fs.ErrNotExist)
	})
	slices.SortFunc(peers, func(a, b Peer) int { return a.StartedAt.Compare(b.StartedAt) })
	return peers
}

func (p Peer) request(ctx context.Context, method, path string, into any) error {
	transport := &http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, _, _ string) (conn net.Conn, err error) {
		err = viaShortPath(p.path, func(short string) (err error) {
			conn, err = (&net.Dialer{}).DialContext(ctx, "unix", short)
			return err
		})
		return conn, err
	}}
	req, err := http.NewRequestWithContext(ctx, method, "http://mcpops"+path, http.NoBody)
	if err != nil {
		return err
	}
	resp, err := transport.RoundTrip(req)
	if err != nil {
		return fmt.Errorf("the server %s does not answer: %w", p.ID, err)
	}
	defer resp.Body.Close()
	switch {
	case resp.StatusCode == http.StatusNotFound:
		return errNotFound
	case resp.StatusCode != http.StatusOK:
		return fmt.Errorf("the server %s answered %s", p.ID, resp.Status)
	case into == nil:
		return nil
	default:
		return json.NewDecoder(resp.Body).Decode(into)
	}
}
