// Package memo remembers the latest results of work that always gives the same answer.
package memo

import "sync"

// Cache holds a bounded number of values, and drops the oldest first. It is safe
// for concurrent use. Its values are shared, so nobody may change one.
type Cache[K comparable, V any] struct {
	maxEntries, maxBytes int

	mu     sync.Mutex
	values map[K]V
	order  []held[K] // oldest first
	bytes  int
}

type held[K any] struct {
	key   K
	bytes int
}

// New returns an empty cache with these limits.
func New[K comparable, V any](maxEntries, maxBytes int) *Cache[K, V] {
	return &Cache[K, V]{maxEntries: maxEntries, maxBytes: maxBytes}
}

// Get returns the value of key, if it is still held.
func (c *Cache[K, V]) Get(key K) (value V, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	value, ok = c.values[key]
	return value, ok
}

// Add remembers a value that takes this many bytes, unless it is larger than the whole cache.
func (c *Cache[K, V]) Add(key K, value V, bytes int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, ok := c.values[key]; ok || bytes > c.maxBytes {
		return
	}
	for c.bytes+bytes > c.maxBytes || len(c.order) == c.maxEntries {
		delete(c.values, c.order[0].key)
		c.bytes, c.order = c.bytes-c.order[0].bytes, c.order[1:]
	}
	if c.values == nil {
		c.values = map[K]V{}
	}
	c.values[key] = value
	c.bytes, c.order = c.bytes+bytes, append(c.order, held[K]{key, bytes})
}

// Clear forgets every value.
func (c *Cache[K, V]) Clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.values, c.order, c.bytes = nil, nil, 0
}
