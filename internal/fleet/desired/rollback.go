package desired

import (
	"slices"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/history"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// Rollback is a manual rollback that is in effect, with the snapshot that it returns to.
type Rollback struct {
	fleetv1.ManualRollback
	Snapshot history.Snapshot
}

// Held says at which earlier revision a rollback holds an add-on on one cluster. It is zero if none does.
type Held struct {
	Revision int32
	// Values is the stored form of the values that the cluster had then. It is nil if the cluster has joined since.
	Values []byte
}

// holdBack applies the last of an add-on's rollbacks that selects the cluster. A rollback follows no rollout, and does
// not depend on the add-on's current source or variables.
func (a *AddOn) holdBack(cluster string, rollbacks []Rollback) {
	for _, rollback := range slices.Backward(rollbacks) {
		if !a.Labels.canEvaluate(rollback.ClusterSelector) {
			a.Blocked = ErrLabelsUnknown
			return
		}
		if rollback.ClusterSelector == nil || Selects(rollback.ClusterSelector, a.Labels.Values) {
			a.holdAt(cluster, rollback)
			return
		}
	}
}

func (a *AddOn) holdAt(cluster string, rollback Rollback) {
	stored, isKnown := rollback.Snapshot.Clusters[cluster]
	values := rollback.Snapshot.Values[stored.Values]
	if stored.Values == "" {
		values = []byte("{}")
	}

	switch {
	case len(rollback.Snapshot.Clusters) == 0, values == nil:
		a.Blocked = lifecycle.Stalled("NoRevision", "it is rolled back to revision %d, whose record is lost; "+
			"roll back to another, or run `slipway rollback %s --cancel`", rollback.Revision, a.Name)
	case isKnown:
		a.Assignment = a.Assignment.WithRevisionOf(stored)
		a.Rollback.Values = values
		a.Blocked = nil
	case a.Variant == "":
		a.Assignment.Template = rollback.Snapshot.CommonTemplate()
	default:
		return // The cluster has joined since with a source of its own, which has no earlier revision.
	}
	a.Rollback.Revision = rollback.Revision
	a.Revision.Outdated = false
	a.HasRollout = false
}
