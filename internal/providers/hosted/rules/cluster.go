package rules

import (
	"errors"
	"slices"
	"time"

	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	hostedv1 "github.com/slipway-fleet/slipway/api/hosted/v1alpha1"
	powervsv1 "github.com/slipway-fleet/slipway/api/powervs/v1beta2"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// loadBalancerTimeout is how long even a forced deletion waits for load balancers that are being deleted.
const loadBalancerTimeout = 10 * time.Minute

// Parts are the objects that a HostedCluster consists of. All have its name. One that does not exist has only that.
type Parts struct {
	Cluster      *clusterv1.Cluster
	ControlPlane *hostedv1.HostedControlPlane
	// Infrastructure is nil on the platform None.
	Infrastructure *powervsv1.IBMPowerVSCluster
}

// Part is one of the Parts.
type Part struct {
	Kind   string
	Object Object
}

// InDeletionOrder lists the parts. The Cluster is first: deleting it deletes the machines without draining them, and
// that still needs the control plane and the infrastructure.
func (p Parts) InDeletionOrder() []Part {
	all := []Part{{clusterv1.ClusterKind, p.Cluster}, {"HostedControlPlane", p.ControlPlane}}
	if p.Infrastructure != nil {
		all = append(all, Part{"IBMPowerVSCluster", p.Infrastructure})
	}
	return all
}

// OwnedBy lists, in deletion order, the parts that exist and belong to hosted. No others may be deleted or orphaned.
func (p Parts) OwnedBy(hosted *hostedv1.HostedCluster) []Part {
	return slices.DeleteFunc(p.InDeletionOrder(), func(part Part) bool {
		return !lifecycle.OwnedBy(part.Object, hosted)
	})
}

// ClaimParts returns nil if each part either does not exist yet, or may be used by hosted.
func ClaimParts(hubID string, hosted *hostedv1.HostedCluster, parts Parts) error {
	for _, part := range parts.InDeletionOrder() {
		if !lifecycle.Exists(part.Object) {
			continue
		}
		owner := objectmeta.OwnerOf(part.Object)
		switch {
		case owner.Namespace != hosted.Namespace || owner.Name != hosted.Name:
			return lifecycle.Stalled("NameTaken",
				"a %s named %s exists, which this HostedCluster did not make; delete it, or choose another name",
				part.Kind, hosted.Name)
		case owner.HubID != hubID && !objectmeta.Adopts(hosted):
			return lifecycle.Stalled("NameTaken",
				"the hub with the id %s made its %s; "+
					`if that hub no longer runs, give this HostedCluster the annotation %s: "true"`,
				owner.HubID, part.Kind, objectmeta.Adopt)
		case !part.Object.GetDeletionTimestamp().IsZero():
			return lifecycle.Waiting("Replacing", "its %s is being deleted, and will be created again", part.Kind)
		}
	}
	return nil
}

// CheckVPC refuses a cluster that was stored before vpc.subnet was required.
func CheckVPC(vpc hostedv1.PowerVSVPC) error {
	if vpc.Subnet != "" {
		return nil
	}
	return lifecycle.Stalled("NoSubnet", "no Service gets a load balancer until spec.platform.powervs.vpc has a subnet")
}

// ExplainDeletion returns the error that says why a part that was deleted still exists.
func ExplainDeletion(deleted Part, parts Parts) error {
	_, paused := parts.Cluster.Annotations[clusterv1.PausedAnnotation]
	if paused || ptr.Deref(parts.Cluster.Spec.Paused, false) {
		return lifecycle.Stalled(lifecycle.ConditionPaused,
			"its Cluster is paused, and cannot be deleted until it is resumed")
	}

	controlPlane := lifecycle.Assess(parts.ControlPlane, parts.ControlPlane.Status.Status).Of("its control plane")
	if !parts.ControlPlane.DeletionTimestamp.IsZero() && controlPlane.State != lifecycle.StateReady {
		return lifecycle.Worst([]lifecycle.Outcome{controlPlane})
	}
	return lifecycle.Waiting("Deleting", "waiting for its %s to be deleted", deleted.Kind)
}

// MayAbandonLoadBalancers returns nil if a deletion may go on although removing the cluster's load balancers has
// returned cause. Only a forced deletion may: at once after a failure, or after a timeout if removal is under way.
func MayAbandonLoadBalancers(cause error, forced bool, sinceDeletion time.Duration) error {
	_, underWay := errors.AsType[*lifecycle.Error](cause)
	switch {
	case underWay && (!forced || sinceDeletion < loadBalancerTimeout):
		return cause
	case forced:
		return nil
	}
	return lifecycle.Retrying("Unreachable",
		"cannot remove the load balancers of its Services, and --force gives up on them: %v", cause,
	).CheckAfter(2 * time.Second)
}
