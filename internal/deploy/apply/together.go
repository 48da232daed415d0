package apply

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// Fleet is a FleetConfig, or a Hub without a FleetConfig, that a plan affects.
type Fleet struct {
	manifest.Ref
	// Interrupted is true if the fleet is still marked as applying, because an earlier `up` did not finish writing.
	Interrupted bool
}

const (
	// controllerTimeout is far longer than a controller takes to pass a change on to the objects that it owns.
	controllerTimeout = time.Minute
	pollInterval      = 50 * time.Millisecond
)

// Affected is what a plan affects on the hub, besides its own objects.
type Affected struct {
	// Fleets are the affected fleets that exist already.
	Fleets []Fleet
	// Dropped are the Spokes and ManagedClusterAddOns that the controllers will delete.
	Dropped []client.Object
	// Renamed are the pruned Spokes whose add-ons other Spokes take over.
	Renamed []client.ObjectKey
	// Approves is true if deletions will be approved after the plan has been executed.
	Approves bool
}

// ExecuteTogether executes a plan so that the controllers act on all of it or on none. The affected fleets are marked
// as applying until the last object is written, and their add-ons do not change meanwhile. After a failure they stay
// marked, and their status says so.
//
// pruning may be nil. It is started only if a renamed Spoke needs that; the caller finishes it.
func (h Hub) ExecuteTogether(
	ctx context.Context, plan Plan, affected Affected, pruning *Removal, policy Policy,
) error {
	fleets, err := h.markApplying(ctx, plan, affected, policy)
	if err != nil {
		return err
	}
	if err := h.MarkDropped(ctx, affected.Dropped, policy); err != nil {
		return err
	}
	if err := h.Execute(ctx, plan); err != nil {
		return err
	}
	if len(fleets) == 0 {
		return nil
	}

	if err := h.awaitLabels(ctx, plan); err != nil {
		return err
	}
	if err := h.deleteRenamed(ctx, affected.Renamed, pruning); err != nil {
		return err
	}
	rereadSources := affected.Approves || slices.ContainsFunc(plan.Changes, func(change Change) bool {
		return stageOf(change.Kind) == manifest.Settings
	})
	return inParallel(fleets, func(fleet Fleet) error { return h.clearApplying(ctx, fleet, rereadSources) })
}

// fleetsToMark returns the existing fleets to mark as applying. A single write is atomic and needs no mark, but the
// mark of an interrupted `up` still has to be cleared.
func fleetsToMark(plan Plan, affected Affected, policy Policy) []Fleet {
	fleets := slices.Clone(affected.Fleets)
	annotatesDropped := len(affected.Dropped) > 0 && len(policy.flagAnnotations()) > 0
	if len(plan.Changes) > 1 || annotatesDropped || affected.Approves || len(affected.Renamed) > 0 {
		return fleets
	}
	return slices.DeleteFunc(fleets, func(fleet Fleet) bool { return !fleet.Interrupted })
}

// markApplying marks fleets as applying, and returns those whose mark has to be cleared afterwards.
func (h Hub) markApplying(ctx context.Context, plan Plan, affected Affected, policy Policy) ([]Fleet, error) {
	fleets := fleetsToMark(plan, affected, policy)
	now := time.Now().UTC().Format(time.RFC3339)
	err := inParallel(fleets, func(fleet Fleet) error {
		return h.annotate(ctx, objectFor(fleet.Ref), map[string]string{objectmeta.Applying: now})
	})
	if err != nil {
		return nil, err
	}
	if len(affected.Renamed) == 0 {
		return fleets, nil
	}

	// A renamed fleet is created with the mark, because it must not start before the old one is terminating.
	for _, object := range plan.set.Objects {
		if isFleet(object.Kind.Kind) && slices.Contains(plan.Created, object.Ref()) {
			setAnnotation(object.Unstructured, objectmeta.Applying, now)
			fleets = append(fleets, Fleet{Ref: object.Ref()})
		}
	}
	return fleets, nil
}

// deleteRenamed starts the pruning, and waits until the Spokes that hand their add-ons over are terminating.
func (h Hub) deleteRenamed(ctx context.Context, renamed []client.ObjectKey, pruning *Removal) error {
	if len(renamed) == 0 || pruning == nil {
		return nil
	}
	if _, err := pruning.Advance(ctx); err != nil {
		return err
	}

	return inParallel(renamed, func(at client.ObjectKey) error {
		deleted := func(ctx context.Context) (bool, error) {
			var spoke fleetv1.Spoke
			if err := h.Get(ctx, at, &spoke); err != nil {
				return true, client.IgnoreNotFound(err)
			}
			return spoke.DeletionTimestamp != nil || objectmeta.Paused(&spoke), nil
		}
		if err := wait.PollUntilContextTimeout(ctx, pollInterval, controllerTimeout, true, deleted); err != nil {
			return fmt.Errorf("waiting for Spoke %s to begin handing its add-ons over: %w", at, err)
		}
		return nil
	})
}

// clearApplying removes a fleet's applying mark. With rereadSources it also requests a reconcile of the Hub, so that
// nothing is removed and no approval expires until the Hub has read every source again.
func (h Hub) clearApplying(ctx context.Context, fleet Fleet, rereadSources bool) error {
	annotations := map[string]*string{objectmeta.Applying: nil}
	needsReconcile := rereadSources || fleet.Interrupted
	switch {
	case needsReconcile && fleet.Kind == manifest.KindHub:
		// Both go in one write, because a Hub that is still marked would answer the request without reading anything.
		annotations[objectmeta.ReconcileRequest] = new(time.Now().UTC().Format(time.RFC3339Nano))
	case needsReconcile:
		hub := manifest.Ref{Kind: manifest.KindHub, Namespace: fleet.Namespace, Name: fleet.Name}
		if err := h.RequestReconcile(ctx, []manifest.Ref{hub}); err != nil {
			return err
		}
	}

	patch, err := json.Marshal(map[string]map[string]map[string]*string{"metadata": {"annotations": annotations}})
	if err != nil {
		return err
	}
	return client.IgnoreNotFound(h.Patch(ctx, objectFor(fleet.Ref), client.RawPatch(types.MergePatchType, patch)))
}

// awaitLabels waits until the new labels of each HostedCluster have reached its Cluster, where selectors read them.
func (h Hub) awaitLabels(ctx context.Context, plan Plan) error {
	return inParallel(plan.Changes, func(change Change) error {
		if change.Kind != manifest.KindHostedCluster || change.Before == nil || objectmeta.Paused(change.After) {
			return nil
		}
		cluster := objectFor(manifest.Ref{Kind: manifest.KindCluster, Namespace: change.Namespace, Name: change.Name})
		arrived := func(ctx context.Context) (bool, error) {
			err := h.Get(ctx, client.ObjectKeyFromObject(cluster), cluster)
			if err != nil {
				return true, client.IgnoreNotFound(err)
			}
			labels := objectmeta.UserLabels(cluster)
			return maps.Equal(labels, relabelled(labels, change)), nil
		}
		err := wait.PollUntilContextTimeout(ctx, pollInterval, controllerTimeout, true, arrived)
		if err != nil {
			return fmt.Errorf("waiting for Cluster %s to get the labels of its HostedCluster: %w", change.Name, err)
		}
		return nil
	})
}
