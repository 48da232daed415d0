package ordering

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/clustercache"
	"github.com/slipway-fleet/slipway/internal/fleet/remote"
	"github.com/slipway-fleet/slipway/internal/fleet/window"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

const (
	// stageRecheck is how often an uninstall that waits for other clusters checks them.
	stageRecheck = time.Second
	// maxSoakRecheck is how often a soak checks that later stages are still waiting.
	maxSoakRecheck = 30 * time.Second

	reasonSoaking = "Soaking"
)

// stagedAddOn is an add-on on one cluster, and the stage in which it is removed there.
type stagedAddOn struct {
	*managedAddOn
	stage addon.Stage
}

// AwaitStage returns nil once the add-on has left the clusters of earlier stages, and its own stage has room.
func (g Gate) AwaitStage(ctx context.Context, addOn *managedAddOn, spoke *fleetv1.Spoke) error {
	stage, peers, err := g.stagedPeers(ctx, addOn, spoke)
	if err != nil {
		return err
	}
	isLeaving := func(peer *managedAddOn) bool { return g.isLeaving(ctx, peer) }
	blocker := firstBlocker(stagedAddOn{managedAddOn: addOn, stage: stage}, peers, isLeaving)
	if blocker == "" {
		return nil
	}
	return lifecycle.Waiting("RollingOut", "waiting for its turn: it is removed from %s first", blocker).
		CheckAfter(stageRecheck)
}

// AwaitWindow returns nil while the windows of the spoke and of the add-on's stage allow an uninstall. The deletion of
// a whole fleet does not wait.
func AwaitWindow(addOn *managedAddOn, spoke *fleetv1.Spoke, now time.Time) error {
	stage := cmp.Or(addon.RemovalOf(addOn).Stage, &addon.Stage{})
	wait := window.For(now, stage.Windows, spoke.Spec.Windows)
	if !wait.Closed || objectmeta.ApprovesAll(spoke) || objectmeta.Forced(addOn) {
		return nil
	}
	return lifecycle.Waiting(addon.ReasonWindowClosed, "waiting to be removed in %s", wait).
		CheckAfter(wait.Recheck(now))
}

// firstBlocker names a cluster from which the add-on has to be removed first, or returns "".
// Within a stage, clusters take their turns in the order of their names.
func firstBlocker(own stagedAddOn, peers []stagedAddOn, isLeaving func(*managedAddOn) bool) string {
	limit := int(own.stage.MaxConcurrent)
	ahead := 0
	for _, peer := range peers {
		earlierStage := peer.stage.Index < own.stage.Index
		earlierInStage := peer.stage.Index == own.stage.Index && limit > 0 && peer.Namespace < own.Namespace
		if !earlierStage && !earlierInStage || !isLeaving(peer.managedAddOn) {
			continue
		}
		if earlierInStage && addon.Assess(peer.managedAddOn).Reason != reasonSoaking {
			ahead++
		}
		if earlierStage || ahead >= limit {
			return peer.Namespace
		}
	}
	return ""
}

// AwaitSoak keeps the ManagedClusterAddOn of an uninstalled add-on for its stage's soak, if later stages are waiting.
// Only observed time counts, so the soak starts again after a restart.
func (g Gate) AwaitSoak(
	ctx context.Context, addOn *managedAddOn, spoke *fleetv1.Spoke, timers *clustercache.Timers,
) error {
	stage, peers, err := g.stagedPeers(ctx, addOn, spoke)
	if err != nil {
		return err
	}
	if addon.Assess(addOn).Reason == reasonSoaking {
		timers.StartSoak(addOn.Name)
	}

	laterStageWaits := slices.ContainsFunc(peers, func(peer stagedAddOn) bool {
		return peer.stage.Index > stage.Index && g.isLeaving(ctx, peer.managedAddOn)
	})
	left := timers.SoakLeft(addOn.Name, addon.ParseDuration(stage.Soak))
	if !laterStageWaits || left == 0 {
		timers.EndSoak(addOn.Name)
		return nil
	}
	return lifecycle.Waiting(reasonSoaking, "has been removed; later stages follow after %s", stage.Soak).
		CheckAfter(min(left, maxSoakRecheck))
}

// stagedPeers returns the add-on's stage, and the same add-on on other clusters. It returns neither if the uninstall
// follows no stages: the add-on has none, or its whole fleet is being deleted.
// Clusters that are unreachable or paused are left out, so that they block nobody.
func (g Gate) stagedPeers(
	ctx context.Context, addOn *managedAddOn, spoke *fleetv1.Spoke,
) (addon.Stage, []stagedAddOn, error) {
	ownStage := addon.RemovalOf(addOn).Stage
	if ownStage == nil || objectmeta.ApprovesAll(spoke) || objectmeta.Forced(addOn) {
		return addon.Stage{}, nil, nil
	}
	var all addonv1alpha1.ManagedClusterAddOnList
	err := g.Hub.List(ctx, &all, client.MatchingFields{addon.ByName: addOn.Name}, client.UnsafeDisableDeepCopy)
	if err != nil {
		return addon.Stage{}, nil, err
	}

	var peers []stagedAddOn
	for i := range all.Items {
		peer := &all.Items[i]
		stage := addon.RemovalOf(peer).Stage
		phase := g.Clusters.Of(ctx, objectmeta.OwnerOf(peer).Key()).Phase
		stuck := phase == remote.Unreachable || phase == remote.Absent || lifecycle.Paused(peer.Status.Conditions)
		if stage != nil && peer.UID != addOn.UID && !stuck {
			peers = append(peers, stagedAddOn{managedAddOn: peer, stage: *stage})
		}
	}
	slices.SortFunc(peers, func(a, b stagedAddOn) int { return strings.Compare(a.Namespace, b.Namespace) })
	return *ownStage, peers, nil
}

// isLeaving reports whether an add-on is being removed. That includes one whose Spoke has not acted on the change yet,
// or cannot compute its desired state.
func (g Gate) isLeaving(ctx context.Context, addOn *managedAddOn) bool {
	if addOn.DeletionTimestamp != nil {
		return true
	}
	var spoke fleetv1.Spoke
	if err := g.Hub.Get(ctx, objectmeta.OwnerOf(addOn).Key(), &spoke, client.UnsafeDisableDeepCopy); err != nil {
		return false
	}
	if spoke.DeletionTimestamp != nil {
		return true
	}
	state, err := g.Loader.Load(ctx, &spoke)
	return err != nil || state.Removes(addOn.Name)
}
