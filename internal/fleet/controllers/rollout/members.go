package rollout

import (
	"context"
	"errors"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/desired"
	"github.com/slipway-fleet/slipway/internal/fleet/inputs"
	"github.com/slipway-fleet/slipway/internal/fleet/remote"
	"github.com/slipway-fleet/slipway/internal/fleet/rollout"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

var errIncomplete = lifecycle.Waiting("Pending", "waiting for the rest of a change").CheckAfter(time.Second)

// members returns the clusters that get the add-on. It waits until a change has reached every spoke; otherwise a spoke
// of a later stage might seem to be the first.
func (r *reconciler) members(ctx context.Context, s *stagedAddOn) ([]rollout.Member, error) {
	fleets, err := r.Loader.Fleets(ctx, r.client)
	if err != nil {
		return nil, err
	}
	r.batch.SetClusters(client.ObjectKey{Name: s.registered.Name}, len(fleets.Spokes))

	owner := client.ObjectKeyFromObject(s.owner)
	uses := func(hub client.ObjectKey) bool { return hub == owner || owner == addon.DefaultHub }
	for key, hub := range fleets.Hubs {
		if !uses(key) {
			continue
		}
		if err := r.awaitSpokes(ctx, hub, fleets); err != nil {
			return nil, err
		}
	}

	members := make([]rollout.Member, 0, len(fleets.Spokes))
	for _, key := range desired.SortedKeys(fleets.Spokes) {
		spoke := fleets.Spokes[key]
		if !uses(addon.HubOf(spoke)) || spoke.DeletionTimestamp != nil || fleets.Hubs[addon.HubOf(spoke)] == nil {
			continue
		}
		if len(r.Loader.Tenancy.CheckSpoke(spoke)) > 0 {
			continue
		}
		member, gets, err := r.member(ctx, s, spoke)
		if err != nil {
			return nil, err
		}
		if gets {
			members = append(members, member)
		}
	}
	return members, nil
}

// awaitSpokes returns nil once every spoke that a Hub's FleetConfig lists has been created.
func (r *reconciler) awaitSpokes(ctx context.Context, hub *fleetv1.Hub, fleets desired.Fleets) error {
	fleet, err := r.Loader.FleetOf(ctx, hub)
	if err != nil || fleet == nil {
		return err
	}
	for i := range fleet.Spec.Spokes {
		if fleets.Spokes[client.ObjectKey{Namespace: fleet.Namespace, Name: fleet.Spec.Spokes[i].Name}] == nil {
			return errIncomplete
		}
	}
	return nil
}

// member describes the add-on on one cluster. The boolean is false if the cluster takes no part in the rollout.
func (r *reconciler) member(ctx context.Context, s *stagedAddOn, spoke *fleetv1.Spoke) (rollout.Member, bool, error) {
	loader := r.Loader
	loader.Only = s.registered.Name
	state, err := loader.Load(ctx, spoke)
	waits := errors.As(err, new(*lifecycle.Error))
	// A Spoke that was dropped from its fleet while paused waits until it is resumed, and must not block the others.
	if waits && objectmeta.Paused(spoke) {
		return rollout.Member{}, false, nil
	}
	if waits {
		return rollout.Member{}, false, errIncomplete
	}
	if err != nil {
		return rollout.Member{}, false, err
	}
	wanted, gets := state.Find(s.registered.Name)
	if !gets {
		return rollout.Member{}, false, nil
	}

	current, err := r.currentAddOn(ctx, spoke, wanted.Name)
	if err != nil {
		return rollout.Member{}, false, err
	}

	removal, _ := state.Removal(wanted.Name)
	if removal.Stage == nil {
		return rollout.Member{}, false, nil // The spoke's own Hub overrides the add-on, without a rollout.
	}
	cluster := r.Clusters.Of(ctx, client.ObjectKeyFromObject(spoke))
	m := rollout.Member{
		Name:                spoke.Name,
		Stage:               removal.Stage.Index,
		Enabled:             lifecycle.Exists(current),
		Assigned:            addon.AssignmentOf(current),
		LastGood:            addon.LastGood(current),
		InUnfinishedRollout: addon.UpdateAttempted(current),
		Request:             current.Annotations[objectmeta.ReconcileRequest],
		Health:              r.health(current, cluster),
		Unavailable:         skipReason(spoke, current, cluster),
		Connecting:          cluster.Phase == remote.Unknown,
		HasNodes:            cluster.RunsPods(),
		Windows:             spoke.Spec.Windows,
	}
	if wanted.Listed {
		m.Version = wanted.Entry.Version
	}
	m.Variant = wanted.Variant
	m.Overrides = wanted.MatchingOverrides()
	m.ReadsLabels = slices.ContainsFunc(wanted.Definition.Variables, func(variable fleetv1.Variable) bool {
		return addon.LabelOf(variable) != ""
	})
	if wanted.Variant != "" {
		base, _ := addon.Revision(state.Hub.Status.AddOns, wanted.Definition)
		m.Base = base.Template
	}
	if wanted.Rollback.Revision != 0 {
		m.RolledBack = true
		m.Unavailable = "rolled back"
		m.Undecided = errors.New("it is rolled back")
		return m, true, nil
	}
	m.Wanted, m.Undecided = r.wantedAssignment(ctx, s, state, wanted)
	m.Installed = m.Assigned.Template == "" && addon.Found(current) == m.Wanted.Revision()
	return m, true, nil
}

// currentAddOn returns the spoke's ManagedClusterAddOn, or an empty one if it is missing, foreign or terminating.
func (r *reconciler) currentAddOn(ctx context.Context, spoke *fleetv1.Spoke, name string) (*addOn, error) {
	current := &addOn{}
	err := r.client.Get(ctx, client.ObjectKey{Namespace: spoke.Name, Name: name}, current, client.UnsafeDisableDeepCopy)
	if client.IgnoreNotFound(err) != nil {
		return nil, err
	}
	if objectmeta.OwnerOf(current) != objectmeta.OwnerFor(r.HubID, spoke) || current.DeletionTimestamp != nil {
		return &addOn{}, nil
	}
	return current, nil
}

// wantedAssignment returns the revision that the cluster should get, or an error that says why it is not known yet.
func (r *reconciler) wantedAssignment(
	ctx context.Context, s *stagedAddOn, state inputs.Cluster, wanted desired.AddOn,
) (addon.Assignment, error) {
	switch {
	case state.Blocked != nil:
		return addon.Assignment{}, state.Blocked
	case wanted.Blocked != nil:
		return addon.Assignment{}, wanted.Blocked
	case wanted.Revision.Outdated:
		return addon.Assignment{}, errors.New("its new revision has not been stored")
	case !state.KnowsStage(s.settings):
		return addon.Assignment{}, desired.ErrLabelsUnknown
	}

	choice, err := r.Loader.Library.Choose(ctx, wanted, wanted.Assignment.Template)
	return choice.Assignment, err
}

func (r *reconciler) health(current *addOn, cluster remote.State) lifecycle.Outcome {
	checkedByOther := lifecycle.Exists(current) && r.Clusters.Replica.IsServedByOther(current.Namespace)
	if !checkedByOther && !r.Reconciled(current) {
		return lifecycle.NotObserved
	}
	health := addon.Assess(current)
	if cluster.Cause != "" && health.State != lifecycle.StatePaused {
		return lifecycle.Waiting(addon.ReasonUnreachable, "%s", cluster.Cause).Outcome
	}
	return health
}

// skipReason says why the rollout skips a cluster for now, or returns "". A cluster whose state will be known in a
// moment is waited for, not skipped.
func skipReason(spoke *fleetv1.Spoke, current *addOn, cluster remote.State) string {
	outcome := lifecycle.Assess(spoke, spoke.Status.Status)
	transient := []string{lifecycle.NotObserved.Reason, addon.ReasonConnecting, addon.ReasonHubNotReady}
	switch {
	case objectmeta.Paused(spoke), objectmeta.Paused(current):
		return "paused"
	case cluster.Phase == remote.Absent && spoke.Status.Joined == nil:
		return "not joined"
	case cluster.Phase == remote.Unreachable, cluster.Phase == remote.Absent:
		return "unreachable"
	case outcome.State == lifecycle.StateReady, slices.Contains(transient, outcome.Reason):
		return ""
	case !lifecycle.Exists(current) && len(spoke.Status.AddOns) == 0:
		return "not joined"
	case cluster.Phase == remote.Unknown && outcome.Reason == addon.ReasonNameTaken:
		return "not joined"
	}
	return ""
}
