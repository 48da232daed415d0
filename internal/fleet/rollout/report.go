package rollout

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// RetryAnnotation is set on a ClusterManagementAddOn. Giving it a new value retries a failed revision.
const RetryAnnotation = "slipway.dev/retry"

// InputHash hashes everything whose change clears a failure: the add-on's revisions, overrides, rollout settings and
// dependencies, and the last retry request. The hub may include the default add-ons.
func InputHash(hub *fleetv1.Hub, managementAddOn metav1.Object) string {
	definitions, _ := addon.DefinedIn(hub.Spec.FleetSettings)
	last, _ := definitions.Find(managementAddOn.GetName(), "")
	parts := []string{
		managementAddOn.GetAnnotations()[RetryAnnotation],
		objectmeta.Hash(last.Rollout),
		objectmeta.Hash(last.DependsOn),
	}
	for _, revision := range hub.Status.AddOns {
		// A spoke that joins with a chart version of its own must not start a failed rollout again.
		if revision.Name == last.Name && revision.Variant == "" {
			parts = append(parts, revision.Template)
		}
	}
	for _, definition := range definitions {
		if definition.Name == last.Name && len(definition.Overrides) > 0 {
			parts = append(parts, objectmeta.Hash(definition.Overrides))
		}
	}
	return objectmeta.Hash(parts)
}

// Failed reports whether a rollout has failed, and the add-on has not changed since.
func Failed(status fleetv1.AddOnRolloutStatus, inputHash string) bool {
	return status.Failure != nil && status.Failure.Basis == inputHash
}

// AdmissionOf returns what a rollout currently allows a cluster to do, or the zero Admission.
func AdmissionOf(status fleetv1.AddOnRolloutStatus, cluster string) fleetv1.Admission {
	i, found := slices.BinarySearchFunc(status.Admitted, cluster, func(admission fleetv1.Admission, name string) int {
		return strings.Compare(admission.Cluster, name)
	})
	if !found {
		return fleetv1.Admission{}
	}
	return status.Admitted[i]
}

// ClusterState is what a Spoke knows about its part in a rollout.
type ClusterState struct {
	Name string
	// Behind is true if the cluster is not assigned the revision that it should end up with.
	Behind bool
	// Updating is true if its assigned revision has yet to pass a rollout.
	Updating bool
	// Health is that of its assigned revision.
	Health lifecycle.Outcome
}

// Report is what a cluster shows of a rollout.
type Report struct {
	lifecycle.Outcome

	// Failure is the cause, if the rollout has stopped because of another cluster.
	Failure string
}

// ClusterReport returns the status to report for a cluster that is behind, or whose revision is still being rolled
// out. The cluster's own outcome never makes the revision count as failed: only the rollout does, after any rollback.
func ClusterReport(rollout *fleetv1.AddOnRollout, inputHash string, cluster ClusterState) Report {
	own := cluster.Health
	waiting := func(message string) Report {
		return Report{Outcome: lifecycle.Waiting("RollingOut", "%s", message).Outcome}
	}
	switch {
	case own.State == lifecycle.StatePaused, own.Reason == addon.ReasonPendingApproval:
		return Report{Outcome: own}
	case Failed(rollout.Status, inputHash):
		return reportFailure(rollout, cluster)
	case rollout.Status.WaitsWith == inputHash && (cluster.Behind || own.State == lifecycle.StateReady):
		reason := addon.ReasonWindowClosed
		if rollout.Status.PendingApproval != nil {
			reason = addon.ReasonStageApproval
		}
		if rollout.Status.HeldByRollback {
			reason = addon.ReasonHeldByRollback
		}
		return Report{Outcome: lifecycle.Waiting(reason, "its rollout is %s", rollout.Status.Message).Outcome}
	case cluster.Behind:
		return waiting("waiting for its turn in the rollout")
	case own.State == lifecycle.StateReady:
		return waiting("is updated, and waits for the rollout to finish")
	}
	return waiting(own.Message)
}

// reportFailure stalls only the cluster on which the revision has failed, so that the cause is shown once.
func reportFailure(rollout *fleetv1.AddOnRollout, cluster ClusterState) Report {
	status := rollout.Status
	isCause := status.Failure.Cluster == cluster.Name
	rollingBack := status.Phase == fleetv1.RolloutRollingBack
	cause := fmt.Sprintf("%s; change it, or run `slipway retry %s`", status.Message, rollout.Name)
	stopped := "the rollout has failed on " + status.Failure.Cluster
	healthy := cluster.Health.State == lifecycle.StateReady

	var outcome lifecycle.Outcome
	switch {
	case rollingBack && isCause:
		return Report{Outcome: lifecycle.Waiting("RollingBack", "%s", status.Message).Outcome}
	case rollingBack:
		return Report{Outcome: lifecycle.Waiting("RollingBack", "%s, and is being rolled back", stopped).Outcome}
	case isCause:
		return Report{Outcome: lifecycle.Stalled(addon.ReasonRolloutFailed, "%s", cause).Outcome}
	case healthy && !cluster.Updating:
		outcome = cluster.Health
		outcome.Message = "stays at its earlier revision, since " + stopped
	case healthy:
		outcome = lifecycle.Waiting(addon.ReasonRolloutStopped, "is updated, but %s", stopped).Outcome
	default:
		outcome = lifecycle.Waiting(addon.ReasonRolloutStopped, "%s; %s", stopped, cluster.Health.Message).Outcome
	}
	return Report{Outcome: outcome, Failure: cause}
}

// Describe summarizes a rollout's progress in one line.
func Describe(p fleetv1.RolloutProgress) string {
	text := fmt.Sprintf("%s, %d of %s updated", p.Phase, p.Updated, lifecycle.Count(p.Clusters, "cluster"))
	if p.Phase == fleetv1.RolloutProgressing && p.Stage > 0 {
		text += fmt.Sprintf(", stage %d of %d", p.Stage, p.Stages)
	}
	if p.Message != "" {
		text += ": " + p.Message
	}
	return text
}
