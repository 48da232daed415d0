package desired

import (
	"slices"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// AssessSpoke returns a Spoke's state, measured against the revisions that its Hub has now. The Hub may be nil.
func AssessSpoke(spoke *fleetv1.Spoke, hub *fleetv1.Hub, clusterLabels Labels) lifecycle.Outcome {
	outcome := lifecycle.Assess(spoke, spoke.Status.Status)
	awaitsApproval := outcome.Reason == addon.ReasonPendingApproval
	isApproved := func(status fleetv1.SpokeAddOnStatus) bool { return Approves(spoke, status.PendingDeletion) }
	if awaitsApproval && slices.ContainsFunc(spoke.Status.AddOns, isApproved) {
		return lifecycle.NotObserved
	}
	if spoke.DeletionTimestamp != nil {
		return lifecycle.Terminating(spoke, spoke.Status.Conditions)
	}
	if lifecycle.Paused(spoke.Status.Conditions) {
		return lifecycle.Outdated(spoke.Status.Conditions)
	}

	// A pending approval can be outdated too: somebody may have undone the change that caused the deletion.
	isHeld := awaitsApproval || outcome.Reason == addon.ReasonRolloutStopped || addon.IsLongWait(outcome.Reason)
	settled := outcome.State == lifecycle.StateReady || isHeld
	if hub != nil && settled && statusIsOutdated(spoke, hub, clusterLabels) {
		return lifecycle.Outdated(spoke.Status.Conditions)
	}
	return outcome
}

// Approves reports whether a Spoke carries the approval for a pending deletion, which may be nil.
func Approves(spoke *fleetv1.Spoke, pending *fleetv1.PendingDeletion) bool {
	return pending != nil && (objectmeta.ApprovesAll(spoke) || slices.Contains(objectmeta.Approvals(spoke), pending.ID))
}

// statusIsOutdated reports whether a Spoke's status lists other add-ons or revisions than the Spoke should have. The
// generation cannot tell, because both can change while the Spoke's spec stays the same.
func statusIsOutdated(spoke *fleetv1.Spoke, hub *fleetv1.Hub, clusterLabels Labels) bool {
	definitions := definitionsOf(hub)
	known := clusterLabels.withSpokeLabels(spoke.Spec.Labels)
	entries, undecided := enabledEntries(definitions, spoke, known)

	for _, entry := range entries {
		definition, _ := definitions.Find(addon.Name(entry), entry.Version)
		selected := selectLayers(definition, entry, spoke, known)
		revision, stored := selected.variant.Revision(hub.Status.AddOns)
		hasRevision := func(status fleetv1.SpokeAddOnStatus) bool {
			return status.Template == revision.Template && status.Overrides == selected.hash
		}
		if (stored || selected.variant.Key != "") && !slices.ContainsFunc(spoke.Status.AddOns, hasRevision) {
			return true
		}
	}

	for _, status := range spoke.Status.AddOns {
		last, _ := definitions.Find(status.Name, "")
		mayStay := addon.HasPlacement(last) || slices.Contains(undecided, status.Name)
		if status.Template != "" && !addon.Enables(entries, status.Name) && !mayStay {
			return true
		}
	}
	return false
}

// RolloutFailure returns the failure of a rollout that has stopped because of another cluster, if a Spoke has one. The
// outcome is that of AssessSpoke. Whoever sums up several Spokes reports it, unless the failed cluster does.
func RolloutFailure(outcome lifecycle.Outcome, addOns []fleetv1.SpokeAddOnStatus) (lifecycle.Outcome, bool) {
	if outcome.State != lifecycle.StateReady && outcome.Reason != addon.ReasonRolloutStopped {
		return lifecycle.Outcome{}, false // The status may be from before the rollout started again.
	}
	for _, each := range addOns {
		if each.RolloutFailure != "" {
			failure := lifecycle.Stalled(addon.ReasonRolloutFailed, "%s", each.RolloutFailure)
			return failure.Of("add-on " + each.Name), true
		}
	}
	return lifecycle.Outcome{}, false
}
