package clustercache

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/fleet/inventory"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// unreadableRecheck is how often an add-on checks whether its damaged inventory has been restored.
const unreadableRecheck = 30 * time.Second

// Inventories reads and writes the inventory Secrets of one spoke's add-ons, and caches them.
type Inventories struct {
	cluster *Cluster

	// loading guards loaded, and is held while the Secrets are listed.
	loading sync.Mutex
	loaded  bool
	// stale is true if another spoke has handed over an inventory since the last list.
	stale atomic.Bool

	// fallback is held during each write to the fallback namespace, so that it is never deleted with a new inventory.
	fallback sync.Mutex

	// stored holds each add-on's inventory as it is on the cluster. The values are never changed.
	stored map[string]*inventory.Inventory
	// unreadable holds the error of each inventory that cannot be decoded.
	unreadable map[string]error
}

func newInventories(cluster *Cluster) *Inventories {
	return &Inventories{
		cluster:    cluster,
		stored:     map[string]*inventory.Inventory{},
		unreadable: map[string]error{},
	}
}

// SecretID identifies the Secret with an add-on's inventory.
func (i *Inventories) SecretID(addOn string) render.ID {
	secrets := i.secretsOf(addOn)
	_, inUsual := i.cluster.Live.Get(secrets.usual)
	_, inFallback := i.cluster.Live.Get(secrets.fallback)
	if inFallback && !inUsual {
		return secrets.fallback
	}
	return secrets.usual
}

func (i *Inventories) ownerOf(addOn string) objectmeta.Owner {
	return objectmeta.Owner{HubID: i.cluster.HubID, Namespace: i.cluster.Name, Name: addOn}
}

func (i *Inventories) secretsOf(addOn string) inventorySecrets { return secretsFor(i.ownerOf(addOn)) }

// All returns the readable inventories, by add-on. They must not be changed.
func (i *Inventories) All() map[string]*inventory.Inventory {
	i.cluster.mu.Lock()
	defer i.cluster.mu.Unlock()
	return maps.Clone(i.stored)
}

// Get returns an add-on's inventory, or nil if it has none. It must not be changed.
func (i *Inventories) Get(addOn string) *inventory.Inventory {
	i.cluster.mu.Lock()
	defer i.cluster.mu.Unlock()
	return i.stored[addOn]
}

// WorkingCopy returns a copy of an add-on's inventory, or an empty inventory.
func (i *Inventories) WorkingCopy(addOn string) *inventory.Inventory {
	if stored := i.Get(addOn); stored != nil {
		return stored.Clone()
	}
	return inventory.New()
}

// CheckReadable stalls an add-on whose inventory cannot be decoded. Other add-ons are not affected.
func (i *Inventories) CheckReadable(addOn string) error {
	i.cluster.mu.Lock()
	defer i.cluster.mu.Unlock()
	cause := i.unreadable[addOn]
	if cause == nil {
		return nil
	}
	const advice = "restore that Secret from a backup of the cluster. If you delete it, a chart generates new " +
		"passwords and runs its install hooks, and objects that the add-on no longer has stay behind"
	return lifecycle.Stalled("BadInventory",
		"its inventory, %s, cannot be read: %v; %s", i.SecretID(addOn), cause, advice).CheckAfter(unreadableRecheck)
}

// IsSaved reports whether the cluster has exactly this inventory, written by this ManagedClusterAddOn.
func (i *Inventories) IsSaved(addOn client.Object, working *inventory.Inventory) bool {
	_, exists := i.cluster.Live.Get(i.SecretID(addOn.GetName()))
	return exists && working.Writer == addOn.GetUID() && reflect.DeepEqual(working, i.Get(addOn.GetName()))
}

// Save writes an add-on's inventory to the cluster, unless it is there already, and sets its Writer.
func (i *Inventories) Save(ctx context.Context, addOn client.Object, working *inventory.Inventory) error {
	if i.IsSaved(addOn, working) {
		return nil
	}
	if err := i.Write(ctx, objectmeta.OwnerFor(i.cluster.HubID, addOn), addOn.GetUID(), working); err != nil {
		return fmt.Errorf("saving the inventory: %w", err)
	}

	working.Writer = addOn.GetUID()
	i.Remember(addOn.GetName(), working)
	return nil
}

// Remember puts a copy of an inventory into the cache, without writing to the cluster.
func (i *Inventories) Remember(addOn string, working *inventory.Inventory) {
	i.cluster.mu.Lock()
	defer i.cluster.mu.Unlock()
	i.stored[addOn] = working.Clone()

	claims := i.cluster.Claims
	for other, stored := range i.stored {
		if other != addOn && (stored.HandsOver() || claims.blocked.Has(other)) {
			claims.wake(other) // The other add-on may be waiting for this one to list an object.
		}
	}
}

// Delete deletes an add-on's inventory, and then forgets the add-on.
func (i *Inventories) Delete(ctx context.Context, addOn string) error {
	if err := i.deleteSecret(ctx, addOn); err != nil {
		return fmt.Errorf("deleting the inventory: %w", err)
	}
	i.cluster.Forget(addOn)
	return nil
}

// Reload looks for inventories that have been handed over.
func (i *Inventories) Reload(ctx context.Context) error {
	i.stale.Store(true)
	return i.load(ctx)
}

// load lists the inventories once in a session, and again when a reload is due.
func (i *Inventories) load(ctx context.Context) error {
	if err := i.cluster.Live.Watch(ctx, Secrets); err != nil {
		return err
	}
	i.loading.Lock()
	defer i.loading.Unlock()
	if i.loaded {
		due := i.takeReloadRequest()
		if !due {
			return nil
		}
	}

	secrets, err := i.listSecrets(ctx)
	if err != nil {
		i.stale.Store(i.loaded)
		return fmt.Errorf("reading the inventories: %w", err)
	}
	i.addListed(secrets)
	i.loaded = true
	return nil
}

// takeReloadRequest reports whether an inventory may have been restored or handed over, and resets stale.
func (i *Inventories) takeReloadRequest() bool {
	i.cluster.mu.Lock()
	defer i.cluster.mu.Unlock()
	wasStale := i.stale.Swap(false)
	return wasStale || len(i.unreadable) > 0
}

func (i *Inventories) addListed(secrets []unstructured.Unstructured) {
	i.cluster.mu.Lock()
	defer i.cluster.mu.Unlock()
	clear(i.unreadable)
	for index := range secrets {
		secret := &secrets[index]
		addOn := objectmeta.OwnerOf(secret).Name
		// The cached version of an inventory may be newer than the list's.
		if i.stored[addOn] != nil || i.unreadable[addOn] != nil {
			continue
		}

		stored, err := inventory.FromSecret(secret)
		if err != nil {
			i.unreadable[addOn] = err
			continue
		}
		i.stored[addOn] = stored
		i.cluster.Claims.byAddOn[addOn] = i.cluster.Claims.shared(addOn, stored.Entries.Hashes())
		i.cluster.Renderings.Delete(addOn) // A rendering that was made without the inventory has another seed.
	}
}
