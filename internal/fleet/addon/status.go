package addon

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"

	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// Under Klusterlet delivery, Open Cluster Management's add-on manager owns the status fields of a ManagedClusterAddOn.
// Slipway then stores its values in the messages of these conditions.
const (
	// conditionObserved replaces status.configReferences.
	conditionObserved = "PinObserved"
	// conditionNamespace replaces status.namespace.
	conditionNamespace = "NamespaceChosen"
)

// The reasons of a ManagedClusterAddOn's Available condition that other controllers act on.
const (
	ReasonNoNodes     = "NoNodes"
	ReasonUnreachable = "ClusterUnreachable"
	// ReasonUnhealthy means that the revision is fully applied, but not healthy.
	ReasonUnhealthy       = "Unhealthy"
	ReasonAlreadyExists   = "AlreadyExists"
	ReasonPendingApproval = "PendingApproval"
)

// The reasons of a wait that may last for days, and that no command sits out.
const (
	ReasonStageApproval  = "StageNeedsApproval"
	ReasonWindowClosed   = "WindowClosed"
	ReasonHeldByRollback = "HeldByRollback"
)

// IsFailing reports whether an add-on has a problem of its own, unlike one whose cluster cannot be reached.
func IsFailing(outcome lifecycle.Outcome) bool {
	if outcome.Reason == ReasonUnreachable || outcome.Reason == ReasonPendingApproval {
		return false
	}
	hasFailed := outcome.State == lifecycle.StateStalled || outcome.State == lifecycle.StateRetrying
	return hasFailed || outcome.Reason == ReasonUnhealthy
}

// IsLongWait reports whether a reason is a wait for a person or for a maintenance window.
func IsLongWait(reason string) bool {
	return reason == ReasonStageApproval || reason == ReasonWindowClosed || reason == ReasonHeldByRollback
}

// LongWaitsLast sorts outcomes in place, so that their sum names a long wait only if nothing else is under way.
func LongWaitsLast(outcomes []lifecycle.Outcome) []lifecycle.Outcome {
	rank := map[bool]int{true: 1}
	slices.SortStableFunc(outcomes, func(a, b lifecycle.Outcome) int {
		return rank[IsLongWait(a.Reason)] - rank[IsLongWait(b.Reason)]
	})
	return outcomes
}

// Assess returns the state of an add-on's current assignment.
func Assess(addOn *addonv1alpha1.ManagedClusterAddOn) lifecycle.Outcome {
	if IsObserved(addOn) && !lifecycle.Paused(addOn.Status.Conditions) {
		return lifecycle.AssessConditions(addOn, addOn.Status.Conditions)
	}
	return lifecycle.Outdated(addOn.Status.Conditions)
}

// SetObserved records that the add-on's conditions describe its current assignment. An observedGeneration would not do,
// because part of an assignment is stored in annotations.
func SetObserved(addOn *addonv1alpha1.ManagedClusterAddOn, applied bool) {
	assignment := AssignmentOf(addOn)
	// A ManagedClusterAddOn that was created only to be uninstalled has no template for a config reference to name.
	onlyUninstalls := assignment.Template == "" && addOn.DeletionTimestamp != nil
	if assignment.Agent || onlyUninstalls {
		lifecycle.SetCondition(addOn, &addOn.Status.Conditions,
			conditionObserved, metav1.ConditionTrue, "Observed", specHash(addOn))
		return
	}
	if assignment.Template == "" {
		return
	}

	template := addonv1alpha1.ConfigReferent{Name: assignment.Template}
	reference := addonv1alpha1.ConfigReference{
		ConfigGroupResource: Templates,
		ConfigReferent:      template,
		DesiredConfig:       &addonv1alpha1.ConfigSpecHash{ConfigReferent: template, SpecHash: specHash(addOn)},
	}
	if applied {
		reference.LastAppliedConfig = reference.DesiredConfig
	} else if len(addOn.Status.ConfigReferences) > 0 {
		reference.LastAppliedConfig = addOn.Status.ConfigReferences[0].LastAppliedConfig
	}
	addOn.Status.ConfigReferences = []addonv1alpha1.ConfigReference{reference}
}

// IsObserved reports whether the add-on's conditions describe its current assignment and reconcile request.
func IsObserved(addOn *addonv1alpha1.ManagedClusterAddOn) bool {
	if observed := meta.FindStatusCondition(addOn.Status.Conditions, conditionObserved); observed != nil {
		return observed.Message == specHash(addOn)
	}
	if len(addOn.Status.ConfigReferences) == 0 {
		return false
	}
	observed := addOn.Status.ConfigReferences[0].DesiredConfig
	return observed != nil && observed.SpecHash == specHash(addOn)
}

// IsBeingApplied reports whether one of Slipway's add-ons has an assignment whose result is about to be reported.
func IsBeingApplied(addOn *addonv1alpha1.ManagedClusterAddOn) bool {
	isAssigned := objectmeta.OwnerOf(addOn).HubID != "" && AssignmentOf(addOn).Template != ""
	return isAssigned && !IsObserved(addOn) && !lifecycle.Paused(addOn.Status.Conditions)
}

// specHash hashes the assignment and the reconcile request.
func specHash(addOn *addonv1alpha1.ManagedClusterAddOn) string {
	assignment := AssignmentOf(addOn)
	request := addOn.Annotations[objectmeta.ReconcileRequest]
	text := fmt.Sprintf("%s %s %s", assignment.Revision(), assignment.adoption(), request)
	return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))
}

// SetNamespace records an add-on's main namespace on its cluster.
func SetNamespace(addOn *addonv1alpha1.ManagedClusterAddOn, namespace string) {
	if AssignmentOf(addOn).Agent {
		lifecycle.SetCondition(addOn, &addOn.Status.Conditions,
			conditionNamespace, metav1.ConditionTrue, "Rendered", namespace)
	} else {
		addOn.Status.Namespace = namespace
	}
}

// NamespaceOf returns the namespace that SetNamespace recorded, or "".
func NamespaceOf(addOn *addonv1alpha1.ManagedClusterAddOn) string {
	if chosen := meta.FindStatusCondition(addOn.Status.Conditions, conditionNamespace); chosen != nil {
		return chosen.Message
	}
	if AssignmentOf(addOn).Agent {
		return ""
	}
	return addOn.Status.Namespace
}
