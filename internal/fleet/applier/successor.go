package applier

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/clustercache"
	"github.com/slipway-fleet/slipway/internal/fleet/inventory"
	"github.com/slipway-fleet/slipway/internal/fleet/remote"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// spokeHandOver moves an add-on, unchanged, to the spoke that its cluster is about to become: one with another name,
// or one of another Hub.
type spokeHandOver struct {
	*target
	inventory workingInventory
}

// moveTo returns false and no error if the successor has an add-on of this name already.
func (s spokeHandOver) moveTo(ctx context.Context, successor addon.Successor) (bool, error) {
	s.inventory.Hub = successor.Hub.String()
	s.inventory.Orphaned = s.inventory.Orphaned || objectmeta.Orphans(s.addOn)
	if successor.Name == s.cluster.Name {
		return true, s.inventory.save(ctx)
	}

	newOwner := s.owner()
	newOwner.Namespace = successor.Name
	theirs, exists, err := s.cluster.Inventories.Lookup(ctx, newOwner)
	if err != nil {
		return false, err
	}
	if exists && theirs.Writer != s.addOn.UID {
		s.inventory.discardChanges()
		return false, nil
	}

	// The new inventory is written first and the old one deleted last, so that a crash loses no object.
	s.inventory.Complete = false
	if err := s.cluster.Inventories.Write(ctx, newOwner, s.addOn.UID, s.inventory.Inventory); err != nil {
		return false, fmt.Errorf("saving the inventory for spoke %s: %w", successor.Name, err)
	}
	err = inParallel(s.inventory.Entries.Sorted(), func(entry inventory.Entry) error {
		return s.relabel(ctx, entry.ID, successor.Name)
	})
	if err != nil {
		return false, err
	}
	return true, s.inventory.delete(ctx)
}

// relabel puts another spoke's name into the owner labels of an object that has this spoke's.
func (s spokeHandOver) relabel(ctx context.Context, id render.ID, spoke string) error {
	resource, err := s.cluster.AnyResource(ctx, id.GroupKind())
	if errors.Is(err, remote.ErrNotServed) {
		return nil
	}
	if err != nil {
		return err
	}
	found, err := s.cluster.Lookup(ctx, resource, id)
	if err != nil {
		return err
	}
	live, exists := found[id]
	if !exists || !s.cluster.Owns(live) {
		return nil
	}

	patch := fmt.Appendf(nil, `{"metadata":{"uid":%q,"labels":{%q:%q}}}`, live.UID, objectmeta.OwnerNamespace, spoke)
	objects := s.cluster.Client(resource, id.Namespace)
	_, err = objects.Patch(ctx, id.Name, types.MergePatchType, patch, clustercache.PatchOptions())
	return objectError(id, client.IgnoreNotFound(err))
}

// confirmFirstInstall keeps an add-on from replacing an inventory that has been handed to it a moment ago, and with
// that the passwords of its chart.
func (i installer) confirmFirstInstall(ctx context.Context, changes applyPlan) error {
	exists := func(c change) bool { return c.exists && c.ID.GroupKind() != render.NamespaceKind }
	if i.cluster.Inventories.Get(i.addOn.Name) != nil || !slices.ContainsFunc(changes.changes, exists) {
		return nil
	}
	if err := i.cluster.Inventories.Reload(ctx); err != nil {
		return err
	}
	if i.cluster.Inventories.Get(i.addOn.Name) == nil {
		return nil
	}
	return lifecycle.Waiting("TakingOver", "it has just been handed over").CheckAfter(time.Millisecond)
}
