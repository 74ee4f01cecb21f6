package engine

import "sync"

// memo remembers what saves a request, in bounded memory. Its zero value is ready for use.
type memo struct {
	mu     sync.Mutex
	values map[string]string
}

const maxMemo = 10_000

func (m *memo) get(key string) (string, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	value, ok := m.values[key]
	return value, ok
}

func (m *memo) put(key, value string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.values == nil || len(m.values) >= maxMemo {
		m.values = map[string]string{}
	}
	m.values[key] = value
}
