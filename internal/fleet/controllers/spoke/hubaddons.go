package spoke

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/desired"
	"github.com/slipway-fleet/slipway/internal/fleet/hubaddon"
	"github.com/slipway-fleet/slipway/internal/fleet/inputs"
	"github.com/slipway-fleet/slipway/internal/fleet/klusterlet"
	"github.com/slipway-fleet/slipway/internal/fleet/plan"
	"github.com/slipway-fleet/slipway/internal/fleet/remote"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// syncHubAddOns writes a ManagedClusterAddOn for each hub add-on that the Spoke enables, and deletes those that it no
// longer does. Open Cluster Management does the rest.
func (r *reconciler) syncHubAddOns(
	ctx context.Context, spoke *fleetv1.Spoke, state inputs.Cluster, cluster remote.State,
) ([]addOnResult, error) {
	unwanted, err := r.ownHubAddOns(ctx, r.client, spoke)
	if err != nil {
		return nil, err
	}
	unwanted = slices.DeleteFunc(unwanted, func(item addOn) bool { return addon.Enables(state.HubAddOns, item.Name) })
	if len(unwanted) > 0 {
		if err := r.Loader.Confirm(ctx, state); err != nil {
			return nil, err
		}
	}
	results, err := r.disableHubAddOns(ctx, spoke, state.Hub, unwanted, cluster)
	if err != nil {
		return nil, err
	}

	for _, entry := range state.HubAddOns {
		result, err := r.enableHubAddOn(ctx, spoke, entry)
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	return results, nil
}

func (r *reconciler) ownHubAddOns(ctx context.Context, reader client.Reader, spoke *fleetv1.Spoke) ([]addOn, error) {
	var list addonv1alpha1.ManagedClusterAddOnList
	err := reader.List(ctx, &list, client.InNamespace(spoke.Name), client.MatchingLabels{addon.HubAddOnLabel: r.HubID})
	slices.SortFunc(list.Items, func(a, b addOn) int { return strings.Compare(a.Name, b.Name) })
	return list.Items, err
}

// enableHubAddOn leaves a ManagedClusterAddOn that somebody else has created as it is, and only reports its health.
func (r *reconciler) enableHubAddOn(
	ctx context.Context, spoke *fleetv1.Spoke, entry fleetv1.SpokeAddOn,
) (addOnResult, error) {
	current := &addOn{ObjectMeta: metav1.ObjectMeta{Namespace: spoke.Name, Name: addon.Name(entry)}}
	_, err := controllerutil.CreateOrUpdate(ctx, r.client, current, func() error {
		if lifecycle.Exists(current) && current.Labels[addon.HubAddOnLabel] != r.HubID {
			return nil
		}
		lifecycle.CopyMetadata(current, entry.Labels, entry.Annotations)
		metav1.SetMetaDataLabel(&current.ObjectMeta, addon.HubAddOnLabel, r.HubID)
		//nolint:staticcheck // It is the field that clusteradm sets for these add-ons.
		current.Spec.InstallNamespace = cmp.Or(entry.InstallNamespace, addon.DefaultNamespace)
		return nil
	})
	result := hubAddOnResult(current, assessHubAddOn(current))
	result.applied = true
	return result, err
}

func hubAddOnResult(current *addOn, outcome lifecycle.Outcome) addOnResult {
	status := fleetv1.SpokeAddOnStatus{Name: current.Name, Version: hubaddon.VersionOfAgent(current.Name)}
	result := newAddOnResult(status, nil, outcome)
	result.Namespace = current.Status.Namespace
	return result
}

// assessHubAddOn goes by the conditions that Open Cluster Management sets.
func assessHubAddOn(current *addOn) lifecycle.Outcome {
	conditions := current.Status.Conditions
	available := meta.FindStatusCondition(conditions, addonv1alpha1.ManagedClusterAddOnConditionAvailable)
	degraded := meta.FindStatusCondition(conditions, addonv1alpha1.ManagedClusterAddOnConditionDegraded)
	switch {
	case objectmeta.OwnerOf(current).HubID != "":
		return lifecycle.Waiting(addon.ReasonNameTaken, "another add-on of this name has to be removed first").Outcome
	case current.DeletionTimestamp != nil:
		return lifecycle.Waiting("Deleting", "it is being removed, and will be installed again").Outcome
	case degraded != nil && degraded.Status == metav1.ConditionTrue:
		return lifecycle.Waiting("Degraded", "%s", degraded.Message).Outcome
	case available == nil:
		return lifecycle.Waiting("AgentPending", "waiting for its controller on the hub to install it").Outcome
	case available.Status != metav1.ConditionTrue:
		return lifecycle.Waiting("AgentPending", "%s", cmp.Or(available.Message, available.Reason)).Outcome
	}
	return lifecycle.Ready("available")
}

// disableHubAddOns returns a result for each of the ManagedClusterAddOns that is not gone or released yet.
func (r *reconciler) disableHubAddOns(
	ctx context.Context, spoke *fleetv1.Spoke, hub *fleetv1.Hub, unwanted []addOn, cluster remote.State,
) ([]addOnResult, error) {
	var results []addOnResult
	for i := range unwanted {
		current := &unwanted[i]
		policy := desired.HubAddOnDeletionPolicy(hub, spoke, current)
		pending := &fleetv1.PendingDeletion{ID: plan.UninstallID(current.UID), Uninstall: true}
		needsApproval := policy == fleetv1.DeletionConfirm && current.DeletionTimestamp == nil

		var err error
		switch {
		case cluster.Phase == remote.Absent:
			err = lifecycle.Delete(ctx, r.client, current)
		case policy == fleetv1.DeletionOrphan:
			err = lifecycle.Patch(ctx, r.client, current, func() { delete(current.Labels, addon.HubAddOnLabel) })
		case needsApproval && !desired.Approves(spoke, pending):
			waiting := lifecycle.Stalled(addon.ReasonPendingApproval,
				"it would be uninstalled; undo the change, "+
					"or approve it with `slipway approve %s` or the annotation %s=%s on its Spoke",
				current.Name, objectmeta.ApproveDeletion, pending.ID)
			result := hubAddOnResult(current, waiting.Outcome)
			result.PendingDeletion = pending
			results = append(results, result)
		default:
			var outcome lifecycle.Outcome
			outcome, err = r.deleteHubAddOn(ctx, spoke, hub, current)
			result := hubAddOnResult(current, outcome)
			if result.State == fleetv1.AddOnWaiting {
				result.State = fleetv1.AddOnRemoving
			}
			results = append(results, result)
		}
		if client.IgnoreNotFound(err) != nil {
			return nil, err
		}
	}
	return results, nil
}

// deleteHubAddOn deletes in the foreground, so that the ManagedClusterAddOn stays until its ManifestWorks are gone.
func (r *reconciler) deleteHubAddOn(
	ctx context.Context, spoke *fleetv1.Spoke, hub *fleetv1.Hub, current *addOn,
) (lifecycle.Outcome, error) {
	removing := lifecycle.Waiting("Deleting", "being removed").CheckAfter(time.Second).Outcome
	if current.DeletionTimestamp == nil {
		foreground := client.PropagationPolicy(metav1.DeletePropagationForeground)
		return removing, r.client.Delete(ctx, current, foreground, client.Preconditions{UID: &current.UID})
	}

	options := klusterlet.RemovalOptionsOf(spoke, spoke.Spec.Timeout, hub.Spec.Timeout)
	err := options.Delete(ctx, r.client, current, "its ManagedClusterAddOn", "Open Cluster Management")
	progress, isProgress := errors.AsType[*lifecycle.Error](err)
	if isProgress {
		return progress.Outcome, nil
	}
	return removing, err
}

// removeHubAddOns is disableHubAddOns for all hub add-ons of a Spoke that is leaving.
func (r *reconciler) removeHubAddOns(
	ctx context.Context, spoke *fleetv1.Spoke, unwanted []addOn, cluster remote.State,
) ([]addOnResult, error) {
	if len(unwanted) == 0 {
		return nil, nil
	}
	hub := &fleetv1.Hub{}
	if err := r.apiReader.Get(ctx, addon.HubOf(spoke), hub); client.IgnoreNotFound(err) != nil {
		return nil, err
	}
	return r.disableHubAddOns(ctx, spoke, hub, unwanted, cluster)
}
