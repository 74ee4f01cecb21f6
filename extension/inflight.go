package extension

import (
	"net/http"
	"sync"
	"time"
)

// inFlight lets the site wait for the handlers that are running.
type inFlight struct{ lock sync.RWMutex }

func (f *inFlight) count(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if f.lock.TryRLock() {
			defer f.lock.RUnlock()
			next.ServeHTTP(w, r)
		}
	})
}

// wait admits no more requests, and returns once the last has ended.
func (f *inFlight) wait(limit time.Duration) {
	done := make(chan struct{})
	go func() {
		f.lock.Lock()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(limit):
	}
}
