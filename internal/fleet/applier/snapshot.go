package applier

import (
	"context"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/clustercache"
	"github.com/slipway-fleet/slipway/internal/fleet/inventory"
	"github.com/slipway-fleet/slipway/internal/fleet/plan"
	"github.com/slipway-fleet/slipway/internal/fleet/remote"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// snapshotter records what a cluster has of an add-on before a rollout, and restores that in a rollback.
// This is only needed when the last good revision is whatever was installed, which the hub does not have.
type snapshotter struct {
	*target
	inventory *inventory.Inventory
	store     inventory.SnapshotStore
}

// loadOrDelete makes the snapshot the run's revision in a rollback, and deletes a snapshot that is no longer needed.
func (s snapshotter) loadOrDelete(ctx context.Context) error {
	if addon.LastGood(s.addOn).Template != addon.InstalledTemplate {
		return s.store.Delete(ctx, s.addOn)
	}
	if s.assignment.Template != addon.InstalledTemplate {
		return nil
	}

	snapshot, err := s.store.Load(ctx, s.addOn)
	if snapshot == nil {
		// The failed revision wrote nothing, so nothing will be applied. The health check still needs the watches.
		_ = watchApplied(ctx, s.cluster, s.inventory.Entries)
		return err
	}
	s.snapshot = snapshot
	s.revision = snapshot.Inventory.Revision
	return err
}

// takeIfNeeded stores a snapshot before the first write of a revision that may have to be rolled back to it.
func (s snapshotter) takeIfNeeded(ctx context.Context) error {
	needed := addon.IsUpdating(s.addOn) && addon.LastGood(s.addOn).Template == addon.InstalledTemplate
	if !needed || s.inventory.Revision == s.revision {
		return nil
	}
	existing, err := s.store.Load(ctx, s.addOn)
	if err != nil || existing != nil {
		return err
	}

	snapshot := &inventory.Snapshot{Inventory: s.storedInventory()}
	for _, entry := range snapshot.Inventory.Entries.Sorted() {
		if !entry.IsApplied() {
			continue
		}
		object, drifted, err := s.readApplied(ctx, entry)
		if err != nil {
			return fmt.Errorf("recording %s for a rollback: %w", entry.ID, err)
		}
		if object == nil {
			continue
		}
		if drifted {
			entry.Hash = inventory.DriftedHash
			snapshot.Inventory.Entries[entry.ID] = entry
		}
		snapshot.Objects = append(snapshot.Objects, object)
	}
	return s.store.Save(ctx, s.addOn, snapshot)
}

// readApplied returns the fields that Slipway has applied of an object, or nil if the object is gone.
// If the object has drifted, it returns the fields of all managers.
func (s snapshotter) readApplied(
	ctx context.Context, entry inventory.Entry,
) (applied *unstructured.Unstructured, drifted bool, err error) {
	resource, err := s.cluster.ResourceOrOtherVersion(ctx, entry.GroupVersionKind())
	if errors.Is(err, remote.ErrNotServed) {
		return nil, false, nil
	}
	if err != nil {
		return nil, false, err
	}
	live, err := s.cluster.Client(resource, entry.Namespace).Get(ctx, entry.Name, metav1.GetOptions{})
	if err != nil {
		return nil, false, client.IgnoreNotFound(err)
	}

	drifted = clustercache.Summarize(live).FieldsHash != entry.FieldsHash
	applied, err = plan.OwnedFields(live, func(fields metav1.ManagedFieldsEntry) bool {
		return fields.Subresource != "status" && (drifted || fields.Manager == objectmeta.FieldManager)
	})
	if err != nil {
		return nil, false, err
	}
	plan.KeepIgnored(applied, live, entry.Ignored)
	return applied, drifted, nil
}
