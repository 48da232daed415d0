package cloud

import (
	"maps"
	"sync"
	"time"
)

// unusedClientTTL is how long an unused client is kept. After that, its credentials have probably been replaced.
const unusedClientTTL = time.Hour

// Clients holds one client for each set of credentials.
type Clients[Credentials comparable, Client any] struct {
	mu      sync.Mutex
	entries map[Credentials]clientEntry[Client]
}

type clientEntry[Client any] struct {
	client   Client
	lastUsed time.Time
}

// Drop forgets the client for a set of credentials.
func (c *Clients[Credentials, Client]) Drop(credentials Credentials) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.entries, credentials)
}

// For returns the client for a set of credentials, and calls open if there is none yet.
func (c *Clients[Credentials, Client]) For(credentials Credentials, open func() (Client, error)) (Client, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil {
		c.entries = map[Credentials]clientEntry[Client]{}
	}

	entry, found := c.entries[credentials]
	if !found {
		opened, err := open()
		if err != nil {
			return opened, err
		}
		entry.client = opened
		maps.DeleteFunc(c.entries, func(_ Credentials, other clientEntry[Client]) bool {
			return time.Since(other.lastUsed) > unusedClientTTL
		})
	}
	entry.lastUsed = time.Now()
	c.entries[credentials] = entry
	return entry.client, nil
}
