package controlplane

import (
	"k8s.io/apimachinery/pkg/api/meta"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	hostedv1 "github.com/slipway-fleet/slipway/api/hosted/v1alpha1"
	"github.com/slipway-fleet/slipway/internal/controlplane"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// The reasons of a control plane that serves, but does not match its spec yet.
const (
	reasonUpdating     = "Updating"
	reasonCannotUpdate = "CannotUpdate"
)

// Serving reports whether a control plane's API server can be used. That is also true during an upgrade.
func Serving(hcp *hostedv1.HostedControlPlane) bool {
	observed := lifecycle.Assess(hcp, hcp.Status.Status) != lifecycle.NotObserved
	return observed && meta.IsStatusConditionTrue(hcp.Status.Conditions, clusterv1.AvailableCondition)
}

// updateStatus is for a control plane that serves. It returns an error while an update is pending or has failed.
func updateStatus(hcp *hostedv1.HostedControlPlane, state controlplane.State) (lifecycle.Outcome, error) {
	hcp.Status.Version = state.Version
	hcp.Status.LastSnapshot = max(hcp.Status.LastSnapshot, state.LastSnapshot)
	hcp.Status.Initialization = hostedv1.Initialization{ControlPlaneInitialized: true, Provisioned: true}

	outcome := lifecycle.Ready("serving at " + state.Server())
	outcome.After = renewalCheck
	switch {
	case state.Failed:
		return outcome, cannotUpdate("%s", state.Pending)
	case state.Pending != "":
		return outcome, lifecycle.Waiting(reasonUpdating, "%s", state.Pending).CheckAfter(renewalCheck)
	}
	return outcome, nil
}

// cannotUpdate stalls a control plane that goes on serving, and so still needs its certificates renewed.
func cannotUpdate(format string, args ...any) error {
	return lifecycle.Stalled(reasonCannotUpdate, format, args...).CheckAfter(renewalCheck)
}

// setConditions adds what Cluster API's contract reads.
func setConditions(hcp *hostedv1.HostedControlPlane, outcome lifecycle.Outcome) {
	hcp.Status.ExternalManagedControlPlane = true
	serving := outcome.State == lifecycle.StateReady ||
		outcome.Reason == reasonUpdating ||
		outcome.Reason == reasonCannotUpdate
	lifecycle.SetCondition(hcp, &hcp.Status.Conditions, clusterv1.AvailableCondition,
		lifecycle.ConditionStatus(serving), outcome.Reason, outcome.Message)
}
