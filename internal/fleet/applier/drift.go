package applier

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/slipway-fleet/slipway/internal/fleet/clustercache"
	"github.com/slipway-fleet/slipway/internal/fleet/inventory"
)

// allIntact reports whether every object is as it was when it was applied. It starts the watches that this takes.
func (t *target) allIntact(ctx context.Context, entries inventory.Entries) bool {
	if err := watchApplied(ctx, t.cluster, entries); err != nil {
		return false
	}
	for _, entry := range entries {
		if entry.IsHook() || entry.HandOver != "" {
			continue
		}
		// A Job that has just finished has to be recorded as such before it deletes itself.
		last, _ := t.cluster.Live.Get(entry.ID)
		justFinished := last.Health.Expires && !entry.Expires && last.UID == entry.UID
		if justFinished || !t.isIntact(entry) {
			return false
		}
	}
	return true
}

// watchApplied starts to watch the kinds of the entries that have been applied.
func watchApplied(ctx context.Context, cluster *clustercache.Cluster, entries inventory.Entries) error {
	kinds := sets.New[schema.GroupVersionKind]()
	for _, entry := range entries {
		if entry.UID != "" {
			kinds.Insert(entry.GroupVersionKind())
		}
	}
	_, err := watchKinds(ctx, cluster, kinds)
	return err
}

// isIntact reports whether an entry's object is as it was when it was applied.
func (t *target) isIntact(entry inventory.Entry) bool {
	live, exists := t.cluster.Live.Get(entry.ID)
	present := exists && !live.Terminating
	switch {
	case entry.Hash == "":
		return entry.UID == "" || present
	case !present:
		return entry.Expires
	case live.UID != entry.UID, !hasAppliedContent(live, entry), t.needsTakeOver(live, entry):
		return false
	}
	// A shared object has the owner labels of only one of its add-ons.
	return live.Owner.Name == t.addOn.Name || t.cluster.Claims.HasWithHash(live.Owner.Name, entry.ID, entry.Hash)
}

func hasAppliedContent(live clustercache.Object, entry inventory.Entry) bool {
	if entry.ByAgent {
		return live.ContentHash == entry.Hash
	}
	return entry.FieldsHash != "" && live.FieldsHash == entry.FieldsHash
}
