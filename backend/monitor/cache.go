package monitor

import (
	"sync"
	"time"
)

// shelfLife is how long past its time an answer is still better than none.
const shelfLife = time.Minute

// pace is the least time between the starts of two fetches, so that fifty handshakes at once do not
// take the processor from the page that is waiting to be drawn.
const pace = 10 * time.Millisecond

// cache gives the last answer at once, and fetches the next in the background. So a dead host
// holds nobody up, and nothing is fetched unless somebody asks.
type cache[K comparable, V any] struct {
	mu      sync.Mutex
	entries map[K]*entry[V]
	// next is when another fetch may start.
	next time.Time
}

type entry[V any] struct {
	value    V
	due      time.Time
	fetching bool
}

// get returns the last answer, if there is one. Fetch also says how long its answer holds.
func (c *cache[K, V]) get(key K, fetch func() (V, time.Duration)) (value V, known bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.entries[key]
	if e == nil {
		e = &entry[V]{}
		c.set(key, e)
	}
	if !e.fetching && time.Now().After(e.due) {
		e.fetching = true
		delay := max(time.Until(c.next), 0)
		c.next = time.Now().Add(delay + pace)
		time.AfterFunc(delay, func() {
			value, life := fetch()
			c.mu.Lock()
			defer c.mu.Unlock()
			*e = entry[V]{value: value, due: time.Now().Add(life)}
		})
	}
	return e.value, time.Since(e.due) < shelfLife
}

// put records an answer, which a fetch that is under way will not replace.
func (c *cache[K, V]) put(key K, value V, life time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.set(key, &entry[V]{value: value, due: time.Now().Add(life)})
}

func (c *cache[K, V]) set(key K, e *entry[V]) {
	if c.entries == nil {
		c.entries = map[K]*entry[V]{}
	}
	c.entries[key] = e
}
