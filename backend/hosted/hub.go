package hosted

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"sync"
	"time"

	"mcpops/backend/config"
	"mcpops/backend/engine"
	"mcpops/backend/hosts"
	"mcpops/backend/sandbox"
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
	// vetted is the state folder, whose time moves with the secrets file, as it was when the catalog was last found to match the stored values.
	vetted fs.FileInfo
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

// servedHost returns a server's host, which is nil for an external one, and whether the assistant may know of the server.
func servedHost(set *hosts.Set, def config.Server) (host *hosts.Host, served bool) {
	if def.URL != "" {
		return nil, true
	}
	host, err := hosts.Find(set.Served(), sandbox.HostOf(set, def))
	return host, err == nil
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
		host, served := servedHost(set, def)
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
