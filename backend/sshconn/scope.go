package sshconn

import (
	"context"
	"sync"
)

// scope owns sockets and processes. Unlike a cancelled context, closing it has
// ended them by the time it returns, so the program may exit straight after.
type scope struct {
	ctx    context.Context
	cancel context.CancelFunc

	mu    sync.Mutex
	owned map[*func()]struct{}
}

func newScope() *scope {
	ctx, cancel := context.WithCancel(context.Background())
	return &scope{ctx: ctx, cancel: cancel, owned: map[*func()]struct{}{}}
}

// own arranges for end to run exactly once: when the scope closes or when the
// returned function is called.
func (s *scope) own(end func()) func() {
	end = sync.OnceFunc(end)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		end()
		return end
	}
	s.owned[&end] = struct{}{}
	return func() {
		end()
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.owned, &end)
	}
}

func (s *scope) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cancel()
	for end := range s.owned {
		(*end)()
	}
	clear(s.owned)
}
