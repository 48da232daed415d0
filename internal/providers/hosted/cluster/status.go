package cluster

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	hostedv1 "github.com/slipway-fleet/slipway/api/hosted/v1alpha1"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/providers/hosted/rules"
)

// updateStatus returns a ready outcome once the control plane is ready, and Cluster API finds the cluster available.
func updateStatus(hosted *hostedv1.HostedCluster, parts rules.Parts) (lifecycle.Outcome, error) {
	hosted.Status.Version = parts.ControlPlane.Status.Version
	hosted.Status.LastSnapshot = parts.ControlPlane.Status.LastSnapshot
	hosted.Status.ControlPlaneEndpoint = parts.ControlPlane.Spec.ControlPlaneEndpoint

	controlPlane := lifecycle.Assess(parts.ControlPlane, parts.ControlPlane.Status.Status)
	if err := lifecycle.Worst([]lifecycle.Outcome{controlPlane}); err != nil {
		return lifecycle.Outcome{}, err
	}

	available := meta.FindStatusCondition(parts.Cluster.Status.Conditions, clusterv1.ClusterAvailableCondition)
	if available != nil && available.Status == metav1.ConditionTrue {
		return controlPlane, nil
	}
	message := "waiting for Cluster API to find the cluster available"
	if available != nil && available.Message != "" {
		message += ": " + firstBullet(available.Message)
	}
	return lifecycle.Outcome{}, lifecycle.Waiting("ClusterUnavailable", "%s", message)
}

// firstBullet returns, on one line, the first item of the bulleted list in one of Cluster API's messages.
func firstBullet(message string) string {
	first, _, _ := strings.Cut(message, "\n*")
	words := strings.Fields(strings.TrimPrefix(first, "* "))
	return strings.Join(words, " ")
}
