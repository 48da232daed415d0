package clustercache

import (
	"maps"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/lru"

	"github.com/slipway-fleet/slipway/internal/fleet/inventory"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
)

// Claims records which add-on uses which object, and with which content. It runs ahead of the inventories: an object
// is claimed before its inventory lists it, and released before it is deleted.
type Claims struct {
	wake func(addOn string)
	// claiming makes checking for conflicts and claiming one step.
	claiming sync.Mutex

	mu *sync.Mutex
	// byAddOn holds the content hash of each claimed object. The values are never changed.
	byAddOn map[string]map[render.ID]string
	// blocked are the add-ons that wait for another add-on to change its claims.
	blocked sets.Set[string]
	// latest holds, by add-on, what it has last claimed on any cluster.
	latest *lru.Cache
}

// maxSharedClaims is the number of add-ons whose claims are shared between clusters.
const maxSharedClaims = 256

func newClaims(mu *sync.Mutex, latest *lru.Cache, wake func(addOn string)) *Claims {
	return &Claims{
		wake:    wake,
		mu:      mu,
		byAddOn: map[string]map[render.ID]string{},
		blocked: sets.New[string](),
		latest:  latest,
	}
}

// shared returns another cluster's copy of the same claims, if there is one. Most clusters get the same objects.
func (c *Claims) shared(addOn string, hashes map[render.ID]string) map[render.ID]string {
	cached, _ := c.latest.Get(addOn)
	if other, ok := cached.(map[render.ID]string); ok && maps.Equal(other, hashes) {
		return other
	}
	c.latest.Add(addOn, hashes)
	return hashes
}

// Claim replaces an add-on's claims, unless check fails. No other add-on can claim anything in between.
// After a failure the add-on is blocked, as with Block.
func (c *Claims) Claim(addOn string, hashes map[render.ID]string, check func() error) error {
	c.claiming.Lock()
	defer c.claiming.Unlock()
	if err := check(); err != nil {
		c.Block(addOn)
		return err
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	c.setLocked(addOn, c.shared(addOn, hashes))
	return nil
}

// Conflicts returns, by add-on, those of the objects that other add-ons have claimed with different content.
func (c *Claims) Conflicts(addOn string, objects []render.Object) map[string][]render.ID {
	c.mu.Lock()
	defer c.mu.Unlock()
	conflicts := map[string][]render.ID{}
	for other, claimed := range c.byAddOn {
		for _, object := range objects {
			hash := claimed[object.ID]
			if other != addOn && hash != "" && object.Hash != "" && hash != object.Hash {
				conflicts[other] = append(conflicts[other], object.ID)
			}
		}
	}
	return conflicts
}

// Block has an add-on woken when any add-on changes its claims.
func (c *Claims) Block(addOn string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.blocked.Insert(addOn)
}

// Has reports whether an add-on claims an object.
func (c *Claims) Has(addOn string, id render.ID) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, claimed := c.byAddOn[addOn][id]
	return claimed
}

// HasWithHash reports whether an add-on claims an object with the given content.
func (c *Claims) HasWithHash(addOn string, id render.ID, hash string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	claimedHash, claimed := c.byAddOn[addOn][id]
	return claimed && claimedHash == hash
}

// releaseLocked ends some of an add-on's claims, and returns the objects that other add-ons still claim.
func (c *Claims) releaseLocked(addOn string, entries []inventory.Entry) sets.Set[render.ID] {
	shared := sets.New[render.ID]()
	remaining := maps.Clone(c.byAddOn[addOn])
	for _, entry := range entries {
		delete(remaining, entry.ID)
		for other, claimed := range c.byAddOn {
			if _, uses := claimed[entry.ID]; uses && other != addOn {
				shared.Insert(entry.ID)
				c.wake(other) // The other add-on may have to put its own owner labels on the object.
			}
		}
	}
	c.setLocked(addOn, remaining)
	return shared
}

func (c *Claims) setLocked(addOn string, hashes map[render.ID]string) {
	if maps.Equal(c.byAddOn[addOn], hashes) && c.byAddOn[addOn] != nil {
		return
	}
	c.byAddOn[addOn] = hashes
	for blocked := range c.blocked {
		c.wake(blocked)
	}
	clear(c.blocked)
}
