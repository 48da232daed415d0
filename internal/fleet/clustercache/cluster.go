package clustercache

import (
	"sync"

	"golang.org/x/sync/singleflight"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/slipway-fleet/slipway/internal/fleet/inventory"
	"github.com/slipway-fleet/slipway/internal/fleet/remote"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// Cluster is the cache of one cluster during one session.
type Cluster struct {
	*remote.Session
	HubID string
	// Name is the spoke's name.
	Name string

	Live        *Watcher
	Inventories *Inventories
	Claims      *Claims
	Repairs     *Repairs
	Timers      *Timers
	Renderings  *Renderings
	Causes      Causes

	// mu guards Inventories, Claims, Repairs and Timers, since some changes span several of them.
	mu      sync.Mutex
	lookups singleflight.Group

	missingAPIs *missingAPIs
}

func (r *Registry) newCluster(name string, session *remote.Session) *Cluster {
	c := &Cluster{Session: session, HubID: r.hubID, Name: name, missingAPIs: newMissingAPIs()}
	c.Renderings = &Renderings{all: r.renderings}
	c.Live = newWatcher(session, c.Selector(), c.wakeUsers)
	c.Inventories = newInventories(c)
	c.Claims = newClaims(&c.mu, r.claims, func(addOn string) { r.wake(name, addOn) })
	c.Repairs = newRepairs(&c.mu)
	c.Timers = newTimers(&c.mu)
	return c
}

// Selector matches the objects that this hub has put on the cluster under this spoke's name.
func (c *Cluster) Selector() string {
	return objectmeta.HubID + "=" + c.HubID + "," + objectmeta.OwnerNamespace + "=" + c.Name
}

// Owns reports whether an object has the owner labels of any add-on of this spoke.
func (c *Cluster) Owns(object Object) bool {
	return object.Owner.HubID == c.HubID && object.Owner.Namespace == c.Name
}

// Release ends an add-on's claims to some objects, and returns those that other add-ons still claim.
// Of two add-ons that are removed together, the second therefore always finds that it is the last user.
func (c *Cluster) Release(addOn string, entries []inventory.Entry) sets.Set[render.ID] {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, entry := range entries {
		delete(c.Repairs.byObject, entry.ID)
	}
	return c.Claims.releaseLocked(addOn, entries)
}

// Forget drops what is known of an add-on that has left the cluster.
func (c *Cluster) Forget(addOn string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.Claims.setLocked(addOn, nil)
	delete(c.Claims.byAddOn, addOn)
	delete(c.Inventories.stored, addOn)
	delete(c.Inventories.unreadable, addOn)
	delete(c.Timers.removalStarted, addOn)
	delete(c.Timers.rulesChanged, addOn)
	c.Renderings.Delete(addOn)
	c.Causes.Delete(addOn)
}

// wakeUsers wakes the add-ons that claim an object or whose inventory it is. A zero id wakes all add-ons.
// A CRD also wakes the add-ons that wait for an API.
func (c *Cluster) wakeUsers(id render.ID) {
	var awaitingAPIs sets.Set[string]
	if id.GroupKind() == render.CRDKind {
		awaitingAPIs = c.missingAPIs.recordCRDChange()
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	for addOn, claimed := range c.Claims.byAddOn {
		_, uses := claimed[id]
		isInventory := id.GroupKind() == render.SecretKind && id.Name == c.Inventories.secretsOf(addOn).usual.Name
		if uses || isInventory || awaitingAPIs.Has(addOn) || id == (render.ID{}) {
			c.Claims.wake(addOn)
		}
	}
}
