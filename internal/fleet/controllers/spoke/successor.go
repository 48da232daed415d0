package spoke

import (
	"context"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1alpha1 "github.com/slipway-fleet/slipway/api/fleet/v1alpha1"
	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/desired"
	"github.com/slipway-fleet/slipway/internal/fleet/inputs"
	"github.com/slipway-fleet/slipway/internal/fleet/remote"
	"github.com/slipway-fleet/slipway/internal/fleet/shard"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// successorRecheck is how often each side of a hand-over checks on the other.
const successorRecheck = 500 * time.Millisecond

// chooseSuccessor records on a deleted Spoke which spoke takes over its add-ons, if any does.
func (r *reconciler) chooseSuccessor(ctx context.Context, spoke *fleetv1.Spoke) error {
	staying, err := r.stayingMembers(ctx, spoke)
	if err != nil {
		return err
	}

	leaving, err := r.Loader.Member(ctx, spoke, nil)
	if err != nil {
		return err
	}

	successor := addon.SuccessorOf(spoke)
	// The recorded successor stays, even though it has add-ons by now: it may have taken them over from this Spoke.
	stillThere := slices.ContainsFunc(staying, func(member desired.Member) bool {
		return addon.Successor{Hub: member.Hub, Name: member.Name} == successor && member.Established
	})
	if !stillThere {
		successor = desired.SuccessorOf(leaving, staying)
	}
	if successor.Name == "" {
		if err := r.awaitNewMembers(ctx, leaving, staying); err != nil {
			return err
		}
	}
	return lifecycle.Patch(ctx, r.client, spoke, func() { successor.WriteTo(spoke) })
}

// stayingMembers returns the spokes that the hub's fleets should have, whether or not they exist yet.
func (r *reconciler) stayingMembers(ctx context.Context, leaving *fleetv1.Spoke) ([]desired.Member, error) {
	fleets, err := r.Loader.Fleets(ctx, r.client)
	if err != nil {
		return nil, err
	}
	fleets.Configs, err = r.liveFleetConfigs(ctx, leaving)
	if err != nil {
		return nil, err
	}
	fleets.Spokes[client.ObjectKeyFromObject(leaving)] = leaving

	expansion := desired.Expand(fleets)
	var staying []desired.Member
	for _, spoke := range expansion.Spokes {
		if isAboutToBeDeleted(spoke) {
			continue
		}
		member, err := r.Loader.Member(ctx, spoke, expansion.HubOf(spoke))
		if err != nil {
			return nil, err
		}
		staying = append(staying, member)
	}
	return staying, nil
}

// liveFleetConfigs reads past the cache, which may lack a FleetConfig that was just created under a new name. There
// are few of them. It waits while the leaving spoke's own fleet is being applied.
func (r *reconciler) liveFleetConfigs(
	ctx context.Context, leaving *fleetv1.Spoke,
) (map[client.ObjectKey]*fleetv1alpha1.FleetConfig, error) {
	var list fleetv1alpha1.FleetConfigList
	if err := r.apiReader.List(ctx, &list); err != nil {
		return nil, err
	}

	configs := map[client.ObjectKey]*fleetv1alpha1.FleetConfig{}
	for i := range list.Items {
		fleet := &list.Items[i]
		key := client.ObjectKeyFromObject(fleet)
		if isAboutToBeDeleted(fleet) {
			fleet.DeletionTimestamp = new(metav1.Now())
		}
		if fleet.DeletionTimestamp == nil && key == addon.HubOf(leaving) {
			if err := inputs.AwaitApply(fleet); err != nil {
				return nil, err
			}
		}
		configs[key] = fleet
	}
	return configs, nil
}

// isAboutToBeDeleted detects the approval that `delete` and `down` put on all their objects before deleting any.
func isAboutToBeDeleted(obj metav1.Object) bool {
	return objectmeta.HasOneTime(obj) && slices.Contains(objectmeta.Approvals(obj), objectmeta.ApproveAll)
}

// awaitNewMembers returns nil once no new spoke of the same fleet can still turn out to be the leaving cluster.
func (r *reconciler) awaitNewMembers(ctx context.Context, leaving desired.Member, staying []desired.Member) error {
	for _, member := range staying {
		if member.Hub != leaving.Hub || member.ClusterID != "" || member.Established || member.Name == leaving.Name {
			continue
		}
		var spokes fleetv1.SpokeList
		named := client.MatchingFields{addon.ByName: member.Name}
		err := r.client.List(ctx, &spokes, named, client.UnsafeDisableDeepCopy)
		if err != nil {
			return err
		}
		if len(spokes.Items) == 0 || r.isJoining(ctx, &spokes.Items[0]) {
			return lifecycle.Waiting(addon.ReasonConnecting,
				"waiting to see whether the new spoke %s is the same cluster", member.Name).CheckAfter(successorRecheck)
		}
	}
	return nil
}

// isJoining reports whether a Spoke is about to record its cluster's id.
func (r *reconciler) isJoining(ctx context.Context, spoke *fleetv1.Spoke) bool {
	outcome := lifecycle.Assess(spoke, spoke.Status.Status)
	if spoke.DeletionTimestamp != nil || outcome.State != lifecycle.StateWaiting {
		return false
	}
	reachability := shard.Reachability{Replica: r.Replica, Local: r.Clusters, Cache: r.client}
	cluster := reachability.Of(ctx, client.ObjectKeyFromObject(spoke))
	return cluster.Phase == remote.Unknown || cluster.Phase == remote.Reachable
}

// awaitPredecessor makes a spoke without add-ons wait for a terminating Spoke whose add-ons it may take over.
func (r *reconciler) awaitPredecessor(ctx context.Context, spoke *fleetv1.Spoke, hub *fleetv1.Hub) error {
	var leaving fleetv1.SpokeList
	err := r.client.List(ctx, &leaving, client.MatchingFields{byLeaving: "true"}, client.UnsafeDisableDeepCopy)
	if err != nil {
		return err
	}

	self := desired.MemberOf(spoke, hub)
	for i := range leaving.Items {
		other := &leaving.Items[i]
		predecessor, err := r.Loader.Member(ctx, other, nil)
		if err != nil {
			return err
		}
		chosen := addon.SuccessorOf(other).Name
		if len(other.Status.AddOns) > 0 && self.Succeeds(predecessor) && (chosen == "" || chosen == spoke.Name) {
			return lifecycle.Waiting("TakingOver",
				"waiting for spoke %s, which is the same cluster, to hand its add-ons over", other.Name).
				CheckAfter(successorRecheck)
		}
	}
	return nil
}
