// Package clustercache holds what is known of each spoke cluster while a session with it lasts: a summary of the
// objects that Slipway has put there, the inventories, and which add-on claims which object. The add-ons of a cluster
// share its cache, and are woken when something that concerns them changes.
package clustercache

import (
	"context"
	"sync"

	"k8s.io/utils/lru"

	"github.com/slipway-fleet/slipway/internal/fleet/remote"
)

// Registry holds one Cluster for each session.
type Registry struct {
	hubID      string
	wake       func(cluster, addOn string)
	renderings *lru.Cache
	claims     *lru.Cache

	mu        sync.Mutex
	bySession map[*remote.Session]*Cluster
}

// NewRegistry returns an empty registry. wake asks for a reconcile of an add-on, and must not block.
func NewRegistry(hubID string, wake func(cluster, addOn string)) *Registry {
	return &Registry{
		hubID:      hubID,
		wake:       wake,
		renderings: newRenderingCache(),
		claims:     lru.New(maxSharedClaims),
		bySession:  map[*remote.Session]*Cluster{},
	}
}

// Get returns the cache of a session with its inventories loaded. The cache is dropped when the session ends.
func (r *Registry) Get(ctx context.Context, name string, session *remote.Session) (*Cluster, error) {
	cluster := r.getOrCreate(name, session)
	if err := cluster.Inventories.load(ctx); err != nil {
		return nil, err
	}
	return cluster, nil
}

func (r *Registry) getOrCreate(name string, session *remote.Session) *Cluster {
	r.mu.Lock()
	defer r.mu.Unlock()
	if cluster, ok := r.bySession[session]; ok {
		return cluster
	}

	cluster := r.newCluster(name, session)
	r.bySession[session] = cluster
	context.AfterFunc(session.Context, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.bySession, session)
	})
	return cluster
}

// MarkStale makes the next Get of a cluster look for inventories that another spoke has handed over.
func (r *Registry) MarkStale(name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, cluster := range r.bySession {
		if cluster.Name == name {
			cluster.Inventories.stale.Store(true)
		}
	}
}
