package spoke

import (
	"slices"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/remote"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// summarize records the add-ons in the status, and turns their outcomes and the connection's into the Spoke's.
func summarize(
	spoke *fleetv1.Spoke, creds credentials, cluster remote.State, addOns []addOnResult,
) (lifecycle.Outcome, error) {
	outcomes := recordAddOns(spoke, addOns)
	if err := reachabilityError(creds, cluster); err != nil {
		// Prefer the message of a removal that is stuck on the connection: it tells the user how to go on.
		if slices.ContainsFunc(outcomes, failsAsUnreachable) {
			return lifecycle.Outcome{}, lifecycle.Worst(outcomes)
		}
		return lifecycle.Outcome{}, err
	}
	return lifecycle.Ready("joined, with " + lifecycle.Count(len(addOns), "add-on")), lifecycle.Worst(outcomes)
}

func failsAsUnreachable(outcome lifecycle.Outcome) bool {
	return outcome.Reason == addon.ReasonUnreachable && isFailing(outcome)
}

// recordAddOns lists the add-ons in the Spoke's status, and returns their outcomes.
func recordAddOns(spoke *fleetv1.Spoke, addOns []addOnResult) []lifecycle.Outcome {
	var outcomes []lifecycle.Outcome
	spoke.Status.AddOns = nil
	for _, item := range addOns {
		spoke.Status.AddOns = append(spoke.Status.AddOns, item.SpokeAddOnStatus)
		if item.outcome.Reason == addon.ReasonRolloutStopped {
			// Of several waits the first is shown, and the others may only wait for this add-on.
			outcomes = slices.Insert(outcomes, 0, item.outcome)
		} else {
			outcomes = append(outcomes, item.outcome)
		}
	}
	return addon.LongWaitsLast(outcomes)
}

// reachabilityError is nil for a reachable cluster. Otherwise its state says whether the user has to act.
func reachabilityError(creds credentials, cluster remote.State) error {
	switch {
	case cluster.Phase == remote.Reachable:
		return nil
	// A Cluster's provider renews its credentials, so a server that rejects them may accept the next ones.
	case cluster.Refused && (creds.clusterName == "" || creds.target.Config == nil || cluster.Misdirected):
		return lifecycle.Stalled(addon.ReasonUnreachable, "%s", cluster.Cause)
	case creds.target.Config == nil:
		return lifecycle.Waiting("NoCluster", "%s", cluster.Cause)
	}
	return lifecycle.Retrying(addon.ReasonUnreachable, "%s", cluster.Cause)
}
