package hosted

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"mcpops/backend/config"
	"mcpops/backend/engine"
	"mcpops/backend/hosts"
	"mcpops/backend/sandbox"
	"mcpops/backend/secrets"
)

const (
	// A server that cannot be listed is tried again after firstRetry, and then half as often each time.
	firstRetry, lastRetry = 10 * time.Second, 10 * time.Minute
	// maxDiscoveries is how many servers of one host are started at once only to be listed.
	maxDiscoveries = 4
	// closeWait bounds the wait, at the end, for a host that has stopped answering.
	closeWait = 2 * time.Second
)

var (
	errChanged = errors.New("the user has changed, disabled or removed the server")
	errRotated = errors.New("the server's environment or headers have changed")
)

// Hub is the hosted servers of one assistant's connection. It is safe for concurrent use.
type Hub struct {
	source  *hosts.Source
	runtime *sandbox.Runtime
	cache   cache
	life    context.Context
	end     context.CancelFunc
	running sync.WaitGroup

	// mu also guards the servers. It is never held while waiting for one.
	mu      sync.Mutex
	set     *hosts.Set
	servers map[string]*server
	// offer is nil when it needs working out anew.
	offer *Offer
}

// server is an enabled server on a served host, for as long as what it runs stays the same.
type server struct {
	name, key string
	def       config.Server
	host      string
	endpoint  engine.Endpoint

	// catalog is nil until it is known. File is its cache file, as last seen.
	catalog *catalog
	file    fs.FileInfo
	// session is the latest, which may have ended.
	session *session
	// failure is why the last session ended, if we did not end it.
	failure error
	backOff time.Duration
	retryAt time.Time
}

// New reads and starts nothing.
func New(source *hosts.Source) *Hub {
	h := &Hub{source: source, runtime: sandbox.New(source), cache: cacheOf(source), servers: map[string]*server{}}
	h.life, h.end = context.WithCancel(context.Background())
	return h
}

// RunSweeper removes the containers that nothing needs, now and then, until the hub is closed.
func (h *Hub) RunSweeper() { h.runtime.RunSweeper(h.life) }

// Close ends every server, except those that keep running.
func (h *Hub) Close() {
	h.mu.Lock()
	h.end()
	h.mu.Unlock()
	ctx, ended := context.WithTimeout(context.Background(), closeWait)
	go func() {
		h.running.Wait()
		ended()
	}()
	<-ctx.Done()
	h.runtime.Close()
}

// hostOf returns a server's host, which is nil for an external one, and whether the assistant may know of the server.
func hostOf(set *hosts.Set, def config.Server) (host *hosts.Host, served bool) {
	if def.URL != "" {
		return nil, true
	}
	name := cmp.Or(def.Host, set.Default)
	all := set.Served()
	if i := slices.IndexFunc(all, func(h *hosts.Host) bool { return h.Name == name }); i >= 0 {
		return all[i], true
	}
	return nil, false
}

// follow brings the servers in line with the config. While that is invalid they stay, and the gate refuses their calls.
func (h *Hub) follow() {
	set, err := h.source.Load()
	if err != nil || set == h.set {
		return
	}
	old := h.servers
	h.set, h.offer, h.servers = set, nil, map[string]*server{}
	for name, def := range set.Config.Servers {
		host, served := hostOf(set, def)
		if def.Disabled || !served {
			continue
		}
		s := &server{name: name, key: keyOf(def)}
		if host != nil {
			s.host, s.endpoint = host.Name, host.Endpoint
		}
		if was := old[name]; was != nil && was.key == s.key && was.host == s.host && was.endpoint == s.endpoint {
			s = was
			delete(old, name)
		} else {
			h.reload(s)
		}
		s.def, h.servers[name] = def, s
	}
	for _, s := range old {
		if s.live() {
			s.session.end(errChanged)
		}
	}
}

func (s *server) live() bool { return s.session != nil && s.session.life.Err() == nil }

// reload reads a server's cache file if it has changed, as it does when another process runs the server.
func (h *Hub) reload(s *server) {
	now, _ := os.Stat(h.cache.path(s.name))
	if now == nil && s.file == nil || now != nil && s.file != nil && os.SameFile(now, s.file) && now.ModTime().Equal(s.file.ModTime()) {
		return
	}
	s.file, s.catalog, h.offer = now, h.cache.read(s.name, s.key), nil
	if s.catalog != nil {
		s.failure = nil
	}
}

// forgotten reports whether [Forget] has been called, as it is when a server has a new image.
func (h *Hub) forgotten(s *server) bool {
	_, err := os.Stat(h.cache.path(s.name))
	return errors.Is(err, fs.ErrNotExist)
}

// Tend ends the servers whose definitions or secrets have changed, and sets about listing those
// that are not known yet. It waits for none of them. Call it every moment.
func (h *Hub) Tend() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.follow()
	discovering := map[string]int{}
	for _, s := range h.servers {
		if s.live() && s.catalog == nil {
			discovering[s.host]++
		}
	}
	for _, name := range slices.Sorted(maps.Keys(h.servers)) {
		s := h.servers[name]
		if s.live() && s.file != nil && s.catalog != nil && h.forgotten(s) {
			s.session.end(errChanged)
			s.session = nil
		}
		if !s.live() {
			if h.reload(s); s.catalog != nil {
				continue
			}
		}
		if values, err := h.resolve(s); err == nil && !s.live() && s.catalog == nil && s.due() && discovering[s.host] < maxDiscoveries {
			discovering[s.host]++
			h.start(s, values)
		}
	}
}

// due waits for the last session to have left its verdict.
func (s *server) due() bool { return s.session == nil || s.session.over && time.Now().After(s.retryAt) }

// resolve returns a server's values as they are now, and ends a session that has others.
func (h *Hub) resolve(s *server) (secrets.Resolved, error) {
	values, err := secrets.Resolve(h.source.State, h.set.Config, s.name)
	if was := s.session; was != nil && (err != nil || !slices.Equal(values.Env, was.values.Env) || !slices.Equal(values.Headers, was.values.Headers)) {
		was.end(errRotated)
		s.session, s.failure, s.backOff = nil, nil, 0
	}
	if err != nil {
		s.failure = err
	}
	return values, err
}

// Offer is what the hosted servers give an assistant at one moment. It never changes.
type Offer struct {
	Lists map[Kind][]Entry
}

// Offer returns the same value for as long as nothing has changed.
func (h *Hub) Offer() *Offer {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.follow(); h.offer != nil {
		return h.offer
	}
	h.offer = &Offer{Lists: map[Kind][]Entry{}}
	for _, name := range slices.Sorted(maps.Keys(h.servers)) {
		if s := h.servers[name]; s.catalog != nil {
			for _, e := range s.catalog.Entries {
				if e.withheld(s.def, h.set.ReadOnly) == "" {
					h.offer.Lists[e.Kind] = append(h.offer.Lists[e.Kind], e)
				}
			}
		}
	}
	return h.offer
}
